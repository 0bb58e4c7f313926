#!/usr/bin/awk -f
# Passes the output of the first example if both controllers took off more than 3 dB.
{ print }
$2 == "NMSE" && $3 + 0 < -3 { reduced++ }
END { exit reduced != 2 }
