import datetime
import json

import numpy as np
import pandas as pd
import pytest
from problems import PUT

import yoke

MARKET = {
    "rates": 0.05,
    "underlyings": {"ABC": {"spot": 100, "dividends": {0.25: 2, 0.75: 2}, "volatility": {1: 0.3}}},
}
BOOK = {
    "underlying": "ABC",
    "payoff": ["call", "call", "put"],
    "exercise": ["european", "american", "american"],
    "strike": 100,
    "maturity": 1,
}
PUBLISHED = np.array([12.1263, 12.2358, 11.5301])


def test_a_market_is_a_mapping_or_a_file(tmp_path):
    (tmp_path / "market.json").write_text(json.dumps(MARKET))
    for market in (MARKET, tmp_path / "market.json"):
        np.testing.assert_allclose(yoke.price(BOOK, market=market)["price"], PUBLISHED, atol=1.5e-4)
    with pytest.raises(yoke.InputError, match="'XYZ' is not in the market"):
        yoke.price(BOOK | {"underlying": "XYZ"}, market=MARKET)
    with pytest.raises(yoke.InputError, match="rates at '2' has no value"):
        yoke.price(BOOK, market={"rates": pd.Series({1: 0.01, 2: np.nan})})


@pytest.mark.parametrize(
    "expiry",
    [
        "2028-01-01",
        datetime.date(2028, 1, 1),
        np.datetime64("2028-01-01T16:00"),
        np.array(["2028-01-01"], "datetime64[ns]"),
        pd.Series(pd.to_datetime(["2028-01-01 16:00"])).dt.tz_localize("America/New_York"),
        [pd.Timestamp("2028-01-01")],
    ],
)
def test_an_expiry_is_any_kind_of_date(expiry):
    book = {name: value for name, value in PUT.items() if name != "maturity"} | {"expiry": expiry}
    quotes = yoke.price(book, valuation_date=datetime.date(2027, 1, 1))
    assert quotes["price"] == pytest.approx(4.4866744, abs=1e-4)
    with pytest.raises(yoke.InputError, match="needs valuation_date="):
        yoke.price(book)


def test_barriers_and_listed_dates():
    call = PUT | dict(payoff="call", exercise="e", spot=100, strike=100, volatility=0.25, rate=0.05)
    call |= dict(dividend=0.02, barrier=90, barrier_type="down-and-out")
    assert yoke.price(call)["price"] == pytest.approx(8.1388105, abs=1e-4)
    dates = [np.arange(1, 51) / 50, [1]]
    prices = yoke.price(PUT | {"exercise": "bermudan", "exercise_dates": dates})["price"]
    np.testing.assert_allclose(prices, [4.47781, 3.844308], atol=1e-4)


def test_a_price_that_no_volatility_gives_keeps_the_others():
    book = PUT | {"volatility": None, "market_price": [4.4866744, 3.9]}
    with pytest.raises(yoke.PricingError, match=r"contract 1 .*is below 4,") as caught:
        yoke.price(book)
    np.testing.assert_allclose(caught.value.quotes["implied_volatility"], [0.2, np.nan], atol=1e-5)


def test_totals_and_the_ladder(tmp_path):
    book = pd.DataFrame(BOOK | {"quantity": [1, 2, -3], "multiplier": 100})
    value = 100 * PUBLISHED @ [1, 2, -3]
    assert yoke.price(book, market=MARKET)["position_value"].sum() == pytest.approx(value, abs=0.1)
    assert yoke.totals(book, market=MARKET).loc[0, "value"] == pytest.approx(value, abs=0.1)
    ladder = yoke.ladder(book, market=MARKET, spot_shocks=[0, 0.1], plot=tmp_path / "ladder.svg")
    shocked = yoke.totals(book.assign(spot=110, volatility=0.35), market=MARKET)
    assert ladder["value"].iloc[-1] == pytest.approx(shocked.loc[0, "value"], abs=0.1)
    assert "ABC: profit" in (tmp_path / "ladder.svg").read_text()
    with pytest.raises(yoke.InputError, match="side"):
        yoke.totals(book.assign(side="sell"), market=MARKET)


@pytest.mark.parametrize("name", ["quantity", "multiplier"])
@pytest.mark.parametrize(
    "values", [[1, None], [1, ""], np.array([1, np.nan]), pd.Series([1, None], dtype="Int64")]
)
def test_a_missing_size_is_not_guessed(name, values):
    with pytest.raises(yoke.InputError, match=f"contract 1 .*{name} is missing"):
        yoke.totals(PUT | {name: values})


def test_no_shock_undoes_a_touched_barrier():
    ladder = yoke.ladder(PUT | {"barrier": 37, "barrier_type": "down-and-out", "rebate": 2})
    np.testing.assert_array_equal(ladder["value"], 2)


@pytest.mark.parametrize(
    ("rates", "message"), [({30: 0.04, 90: 0.05}, "years or dates"), ({0.1: 0.04}, "bare number")]
)
def test_a_curve_in_days_or_of_one_early_pillar_is_refused(rates, message):
    with pytest.raises(yoke.InputError, match=message):
        yoke.price(PUT | {"rate": None, "maturity": 10}, market={"rates": rates})
