"""Cancel a noise in a simulated room, with FxLMS and with a designed filter.

Usage: python 01_cancel.py [NOISE_FILE]
"""

import sys

import libanc as anc

room = anc.Room((3, 4, 2), t60=0.2, rate=16000)
plant = room.plant(sources=(1.5, 1, 1), speakers=(1.5, 2.5, 1), mics=(1.5, 3, 1), taps=512)

if len(sys.argv) > 1:
    noise, _ = anc.read(sys.argv[1], rate=plant.rate, mono=True)
else:
    noise = anc.noise("machine", 6, rate=plant.rate)

# Design on the first half, and score on the second, which neither controller has heard.
half = len(noise) // 2
controllers = {
    "fxlms": anc.Controller("fxlms", plant, taps=512),
    "designed": anc.design(plant, noise[:half], taps=512),
}
for name, controller in controllers.items():
    run = anc.simulate(plant, controller, noise[half:])
    print(f"{name}: NMSE {run.nmse[0]:.2f} dB, look-ahead {run.lookahead}")
