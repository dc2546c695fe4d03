import numpy as np
import pandas as pd
import pytest
from skfolio.model_selection import WalkForward, cross_val_predict
from skfolio.optimization import InverseVolatility
from sklearn.pipeline import make_pipeline

from stocknet_utils.common.errors import InputError
from stocknet_utils.portfolios.pickers import NETWORKS, SelectAcrossClusters, SelectByCentrality


def core_and_fringe():
    """H drives ten stocks M, and each of those drives one noisier stock F."""
    noise = np.random.default_rng(0).normal(0, 0.01, (1000, 21))
    middle = noise[:, :1] + 0.8 * noise[:, 1:11]
    names = ["H", *(f"M{i}" for i in range(10)), *(f"F{i}" for i in range(10))]
    return pd.DataFrame(np.c_[noise[:, 0], middle, middle + 3 * noise[:, 11:]], columns=names)


@pytest.mark.parametrize("network", NETWORKS)
def test_the_hub_is_central_and_the_fringe_peripheral(network):
    returns = core_and_fringe()
    central = SelectByCentrality(network, holdings=4).fit(returns).get_feature_names_out()
    fringe = SelectByCentrality(network, central=False, holdings=4).fit(returns)
    assert "H" in central
    assert len(central) == 4
    assert [name[0] for name in fringe.get_feature_names_out()] == ["F"] * 4


def test_tied_leaves_are_chosen_by_correlation_and_not_by_column_order():
    returns = core_and_fringe()
    picker = SelectByCentrality("mst", central=False, holdings=3)
    forward = set(picker.fit(returns).get_feature_names_out())
    assert forward == set(picker.fit(returns.iloc[:, ::-1]).get_feature_names_out())
    assert forward == set(np.log1p(returns).corr().mean().nsmallest(3).index)


def test_one_stock_is_taken_from_each_planted_group():
    rng = np.random.default_rng(0)
    groups = np.repeat(rng.normal(0, 0.01, (300, 4)), 8, axis=1)
    names = [f"{group}{i}" for group in "ABCD" for i in range(8)]
    returns = pd.DataFrame(groups + rng.normal(0, 0.008, (300, 32)), columns=names)
    chosen = SelectAcrossClusters(holdings=4).fit(returns).get_feature_names_out()
    assert [name[0] for name in chosen] == list("ABCD")


@pytest.mark.parametrize(
    "picker", [SelectByCentrality(holdings=5), SelectAcrossClusters(holdings=5)]
)
def test_a_picker_is_a_step_in_skfolios_walk_forward(picker):
    returns = core_and_fringe()[:300]
    model = make_pipeline(picker, InverseVolatility()).set_output(transform="pandas")
    result = cross_val_predict(model, returns, cv=WalkForward(test_size=100, train_size=100))
    assert len(result.returns) == 200
    assert list(result[1].assets) == list(picker.fit(returns[100:200]).get_feature_names_out())


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_choosing_and_cutting_at_once_is_the_same_as_in_turn(output):
    returns = core_and_fringe()[100:300]
    picker = SelectByCentrality(holdings=5).set_output(transform=output)
    at_once, in_turn = picker.fit_transform(returns), picker.fit(returns).transform(returns)
    assert type(at_once) is type(in_turn)
    pd.testing.assert_frame_equal(pd.DataFrame(at_once), pd.DataFrame(in_turn))


def test_bad_input_is_named():
    with pytest.raises(InputError, match="'mst', 'pmfg', 'lasso'"):
        SelectByCentrality("tree").fit(core_and_fringe())
    with pytest.raises(InputError, match="fractions"):
        SelectByCentrality().fit(100 * core_and_fringe())
    with pytest.raises(InputError, match="holdings"):
        SelectByCentrality(holdings=0).fit(core_and_fringe())
