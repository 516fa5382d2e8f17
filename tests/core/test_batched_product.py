import numpy as np
import pytest
from numpy.testing import assert_allclose

from diagcli.core.arrays import LONG_SUM, batched_product


@pytest.mark.parametrize("length", [3, 400, LONG_SUM + 1])
@pytest.mark.parametrize("rows", [1, 9])
@pytest.mark.parametrize("stack", [(), (2,)])
def test_it_is_the_plain_product_at_any_size(length, rows, stack):
    rng = np.random.default_rng(0)
    left, right = rng.normal(size=(*stack, 2, rows, length)), rng.normal(size=(*stack, length, 4))
    assert_allclose(batched_product(left, right), left @ right[..., None, :, :], atol=1e-10)
