"""Learning for a target as a scikit-learn classifier. It needs the extra `sklearn`."""

import warnings
from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from bncore.data.encode.matching import match
from bncore.data.options import Column, Columns
from bncore.data.read.quantities import FEW_VALUES
from bncore.data.read.table import distinct_names
from bncore.errors import BncoreError, BncoreWarning, counted
from bncore.learning.prediction import forecast
from bncore.learning.structure.learner import learn
from bncore.learning.structure.options import Arcs
from bncore.model.tables import Array

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import Tags, assert_all_finite, check_array, check_random_state
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        check_consistent_length,
        check_is_fitted,
        column_or_1d,
        validate_data,
    )
except ImportError as error:
    raise ImportError(
        "bncore.sklearn needs scikit-learn. Install it with: pip install scikit-learn"
    ) from error

__all__ = ["NetworkClassifier"]


class NetworkClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A Bayesian network that is learned for its labels, as by `bncore.learn(table, target=…)`.

    `X` is an array or a DataFrame of numbers, text, categories and dates, with no encoding or
    imputing. A blank is unobserved, and so is a value that `fit` did not see. The columns of an
    array are called x0, x1 and so on.

    The arguments are those of `bncore.learn`, with `random_state` for its `seed`. To name the
    labels in one of them, use the name of the Series `y`, or else "target".

    After `fit`, `network_` is the learned network, and `network_.target` its node for the labels.
    `left_out_` has the columns that are not in it, with the reason.

    >>> from bncore.sklearn import NetworkClassifier
    >>> net = bncore.read_network("assets/examples/sprinkler.bn.json")
    >>> table = bncore.sample(net, 1000, seed=0)
    >>> model = NetworkClassifier().fit(table.drop(columns="Rain"), table["Rain"])
    >>> model.classes_.tolist(), model.network_.target
    (['no', 'yes'], 'Rain')
    """

    def __init__(
        self,
        method: str | None = None,
        *,
        columns: Columns = None,
        required: Arcs = (),
        forbidden: Arcs = (),
        tiers: Sequence[Sequence[str]] = (),
        max_parents: int | None = None,
        effort: float = 1.0,
        prior: float | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.method = method
        self.columns = columns
        self.required = required
        self.forbidden = forbidden
        self.tiers = tiers
        self.max_parents = max_parents
        self.effort = effort
        self.prior = prior
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn the network. A row with `sample_weight` 2 counts as two rows.

        Weights that average less than 1 are scaled up to average 1.
        """
        table = self._table(X, y, reset=True)
        self.classes_, codes = _classes(y)
        check_consistent_length(table, codes)
        weights = _weights(sample_weight, len(table))
        shares = np.bincount(codes, weights) / weights.sum()
        if np.count_nonzero(shares) < 2:
            raise BncoreError("The labels have only one class, so there is nothing to predict.")

        # As categories, the labels are not read again: "NA" stays a class, and "a" is not "A".
        self._states = distinct_names(list(map(str, self.classes_)), [])
        self._shares = shares
        name = getattr(y, "name", None)
        target = _unused(name if isinstance(name, str) else "target", table)
        table[target] = pd.Categorical.from_codes(codes, pd.Index(self._states))
        count = None
        if sample_weight is not None:
            count = _unused("sample_weight", table)
            table[count] = weights
            table = table[weights > 0]

        learned = learn(
            table,
            self.method,
            seed=self._seed(),
            columns=self._choices(table) | {target: Column(use="states")},
            weights=count,
            required=self.required,
            forbidden=self.forbidden,
            tiers=self.tiers,
            max_parents=self.max_parents,
            target=target,
            effort=self.effort,
            prior=self.prior,
        )
        self.network_ = learned.network.set_target(target)
        self.left_out_ = {name: why for name, why in learned.left_out.items() if name != count}
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        """For each row, the probability of each of `classes_`.

        If a row has so many blanks that it has to be sampled, there is a BncoreWarning.
        """
        check_is_fitted(self)
        table = self._table(X, reset=False)
        net = self.network_
        probabilities = np.tile(self._shares, (len(table), 1))
        if len(net.nodes) == 1:
            return probabilities
        assert net.target
        cases = match(net, table, ignore=[net.target]).cases
        found, errors = forecast(net, cases, net.target)
        if errors is not None and (sampled := int(np.count_nonzero(errors > 0))):
            warnings.warn(
                f"The probabilities of {counted(sampled, 'row')} with blanks were sampled, with a "
                f"standard error of up to {np.nanmax(errors):.2g}.",
                BncoreWarning,
                stacklevel=2,
            )
        # A row that the network holds impossible keeps the classes' shares.
        possible = np.flatnonzero(~np.isnan(found[:, 0]))
        places = list(map(self._states.index, net.states(net.target)))
        probabilities[np.ix_(possible, places)] = found[possible]
        return probabilities

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """For each row, the most probable of `classes_`."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def _table(self, X: Any, y: Any = "no_validation", *, reset: bool) -> pd.DataFrame:
        """A DataFrame of our own, whose columns keep their types and have distinct names."""
        if not (isinstance(X, pd.DataFrame) and X.size):
            # NumPy would make text of a list's numbers and blanks, if it has any text.
            dtype = object if isinstance(X, list | tuple) else None
            values = check_array(X, dtype=dtype, ensure_all_finite=False, estimator=self)
        else:
            values = X
        validate_data(self, X, y, reset=reset, skip_check_array=True)
        table = pd.DataFrame(values).reset_index(drop=True).infer_objects()
        table.attrs = {}
        numbered = (f"x{place}" for place in range(table.shape[1]))
        names = distinct_names(list(getattr(self, "feature_names_in_", numbered)), [])
        return table.set_axis(names, axis=1)

    def _choices(self, table: pd.DataFrame) -> dict[str, Column]:
        if self.columns == "continuous":
            floats = (name for name in table.columns if table[name].dtype.kind == "f")
            return dict.fromkeys(floats, Column(use="continuous"))
        choices: dict[str, Column] = {}
        if not hasattr(self, "feature_names_in_"):
            # In a table, different whole numbers may be an identifier. An array holds features.
            numbers = table.iloc[:, : self.n_features_in_].select_dtypes("number").items()
            choices = {str(name): Column(use="bins") for name, own in numbers if _counts_rows(own)}
        return choices | dict(self.columns or {})

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))


def _classes(y: Any) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The different labels in order, and each row's place among them."""
    # NumPy would turn [1, "1"] into two equal strings.
    is_mixed = isinstance(y, list | tuple) and len(set(map(type, y))) > 1
    labels = column_or_1d(np.array(y, dtype=object) if is_mixed else y, warn=True)
    if (blanks := pd.isna(labels)).any():
        raise BncoreError(f"y is blank (NaN) in {counted(blanks.sum(), 'row')}. Leave those out.")
    if labels.dtype == object:
        labels = pd.Series(labels, dtype=object).infer_objects().to_numpy()
    if labels.dtype != object:
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
        return np.unique(labels, return_inverse=True)
    codes, classes = pd.factorize(labels)
    try:
        order = np.argsort(classes)
    except TypeError:
        order = np.argsort(list(map(repr, classes)))
    return classes[order], np.argsort(order)[codes]


def _weights(sample_weight: Any, rows: int) -> Array:
    if sample_weight is None:
        return np.ones(rows)
    weights: Array = check_array(
        sample_weight, dtype=np.float64, ensure_2d=False, input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise BncoreError(f"sample_weight needs one number for each of {counted(rows, 'row')}.")
    if weights.min() < 0 or not weights.any():
        raise BncoreError("Each sample_weight must be zero or more, and one must be above zero.")
    # Weights that sum to 1 would count as a single row, from which nothing can be learned.
    return weights / min(1, weights[weights > 0].mean())


def _counts_rows(values: pd.Series) -> bool:
    return len(values) > FEW_VALUES and values.is_unique and not (values % 1).any()


def _unused(name: str, table: pd.DataFrame) -> str:
    return distinct_names([*table.columns, name], [])[-1]
