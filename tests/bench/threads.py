"""Two threads against one."""

import functools

import setups
from timing import Case

import libanc as anc


def cases(native):
    room, points = anc.Room(setups.SIZE, t60=setups.T60), anc.sphere(setups.MICS[0], 0.05, 100)
    plant, noise = setups.plant(1, 1), [setups.noise(10)] * 60

    def responses(threads):
        return room.rir(setups.SOURCE, points, threads=threads)

    def design(threads):
        return anc.design(plant, noise, threads=threads).coefficients

    for work, job in (("100 room responses", responses), ("`design`, 10 min of noise", design)):
        two, one = (functools.partial(job, threads) for threads in (2, 1))
        yield Case(f"{work}, two threads", "libanc on one", two, one)
