"""What the default controllers achieve on recordings, in the room of Zhang and Wang (2021)."""

import libanc as anc

SPEAKERS = [(1.5, 2.5, 1), (1.6, 2.5, 1), (1.4, 2.5, 1)]
MICS = [(1.5, 3, 1), (1.5, 3, 1.1), (1.4, 3, 1)]
NOISES = ["babble", "engine", "factory1", "factory2", "pink", "volvo"]
RATE = 16000


def plant(speakers, mics, t60=0.2):
    room = anc.Room((3, 4, 2), t60=t60, rate=RATE)
    return room.plant((1.5, 1, 1), SPEAKERS[:speakers], MICS[:mics], taps=512)


def mean_nmse(room, controller, noise, starts):
    total = 0
    for start in starts:
        controller.reset()
        total += anc.simulate(room, controller, noise[start * RATE :][: 3 * RATE]).nmse.mean()
    return f"{total / len(starts):.1f}"


def table(corpus):
    noises = [anc.read(corpus / "noise" / f"{name}.flac")[0] for name in NOISES]
    training = [anc.read(path)[0] for path in sorted(corpus.glob("noise-train/*/*.flac"))]
    yield f"| NMSE in dB, look-ahead 0 | Set-up | {' | '.join(NOISES)} |"
    yield "| --- | --- |" + " ---: |" * len(NOISES)
    for speakers, mics in ((1, 1), (2, 1), (2, 2), (3, 3)):
        room = plant(speakers, mics)
        rooms = [plant(speakers, mics, t60) for t60 in (0.15, 0.175, 0.2, 0.225, 0.25)]
        designed = anc.design(rooms, training, taps=4096 if speakers == 1 else 2048)
        for label, controller, starts in (
            ("FxLMS, first 3 s", anc.Controller("fxlms", room), [0]),
            ("`design`, on other noises", designed, [10, 13, 16]),
        ):
            cells = (mean_nmse(room, controller, noise, starts) for noise in noises)
            yield f"| {label} | 1×{speakers}×{mics} | {' | '.join(cells)} |"
