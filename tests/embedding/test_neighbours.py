import pandas as pd
import pytest

from stocknet_utils.common.errors import InputError
from stocknet_utils.embedding.neighbours import misfits


@pytest.mark.parametrize("labels", [{"X": "oil", "Y": "tech"}, {"A": "oil"}])
def test_misfits_need_two_labelled_stocks(labels):
    vectors = pd.DataFrame([[1, 0], [0, 1], [1, 1]], index=list("ABC"))
    with pytest.raises(InputError, match="label"):
        misfits(vectors, pd.Series(labels))
