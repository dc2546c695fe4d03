import numpy as np
import pytest

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import checked_count


@pytest.mark.parametrize("value", [2, 5, np.int64(3)])
def test_a_count_may_lie_on_either_end(value):
    assert checked_count("draws", value, least=2, most=5) == value


@pytest.mark.parametrize("value", [-1, 6, 2.5, np.nan, True, "3", None])
def test_any_other_value_is_refused_by_name(value):
    with pytest.raises(InputError, match="draws must be a whole number from 0 to 5"):
        checked_count("draws", value, least=0, most=5)
