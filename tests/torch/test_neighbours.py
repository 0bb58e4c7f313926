"""PyTorch brings MKL, which exports FFTW's names, and SciPy its own numerical libraries."""

import pytest
from support import run_python

JOB = """
    import hashlib, importlib, sys

    for name in sys.argv[1:]:
        importlib.import_module(name)
    import libanc as anc

    plant = anc.Room((3, 4, 2)).plant((1.5, 1, 1), (1.5, 2.5, 1), (1.5, 3, 1), taps=512)
    noise = anc.noise("machine", 1)
    error = anc.simulate(plant, anc.design(plant, noise), noise).error
    print(hashlib.sha256(error.tobytes() + anc.enhance(noise, 16000).tobytes()).hexdigest())
    if "torch" in sys.modules:
        from scipy import fft
        import torch

        spectrum = torch.fft.rfft(torch.from_numpy(noise)).numpy()
        assert abs(spectrum - fft.rfft(noise)).max() < 1e-3
"""


@pytest.mark.parametrize("order", ["torch scipy.signal libanc", "libanc scipy.signal torch"])
def test_the_order_of_imports_changes_no_bit(order):
    assert run_python(JOB, *order.split()) == run_python(JOB)
