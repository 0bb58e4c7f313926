"""Take the noise out of a recording of any length, block by block.

Usage: python 05_enhance.py NOISY ENHANCED [SPECTROGRAMS.png]
"""

import sys

import libanc as anc

with (
    anc.Reader(sys.argv[1]) as reader,
    anc.Writer(sys.argv[2], reader.rate, reader.channels) as writer,
):
    rate = reader.rate
    enhancer = anc.Enhancer(rate, channels=reader.channels)
    early = enhancer.latency  # frames to drop, so that the two files stay aligned
    for block in reader.blocks(4096):
        writer.write(enhancer.process(block)[early:])
        early = max(early - len(block), 0)
    writer.write(enhancer.flush()[early:])

if len(sys.argv) > 3:
    sounds = {"Before": anc.read(sys.argv[1])[0], "After": anc.read(sys.argv[2])[0]}
    anc.plot_spectrograms(sounds, rate, sys.argv[3])
