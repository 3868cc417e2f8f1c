"""Names a model as a journal would: in words, with no name from the code."""

from redoxlab.models.blend import Blend, Choice
from redoxlab.models.recipe import Recipe
from redoxlab.models.zoo import ZOO
from redoxlab.report.text.wording import joined_with_and

FORM_PHRASES = {
    "plain": "untransformed variables",
    "log_inputs": "logarithms of the inputs that span a decade",
    "charge": "logarithms of the wide-ranging inputs, with the charge passed as a further input",
    "kinetic": "a kinetic link, ln(−ln(1 − R)), for the fraction removed R",
    "rate": "the logarithm of the apparent first-order rate constant as the response",
}
_IN_FORM = {
    "plain": "",
    "log_inputs": " on logarithmic inputs",
    "charge": " with the charge as an input",
    "kinetic": " with the kinetic link",
    "rate": " fitted to the rate constant",
}
_NAMES = {
    "random_forest": "a random forest",
    "extra_trees": "extremely randomised trees",
    "knn": "k-nearest neighbours",
    "bagging": "bagged trees",
    "gaussian_process": "a Gaussian process",
    "neural_network": "a neural network",
    "quadratic": "a quadratic response surface",
}
_HYPERPARAMETERS = {
    "n_estimators": "{} trees",
    "iterations": "{} trees",
    "max_depth": "depth {}",
    "num_leaves": "{} leaves per tree",
    "min_child_samples": "at least {} rows per leaf",
    "min_samples_leaf": "at least {} rows per leaf",
    "max_features": "share of inputs per split {}",
    "max_samples": "share of rows per tree {}",
    "extra_trees": "random thresholds: {}",
    "n_neighbors": "k = {}",
    "weights": "{} weighting",
    "p": "Minkowski power {}",
    "kernel": "{} kernel",
    "basis": "{} trend",
    "ard": "a length scale per input: {}",
    "scales": "kernels summed: {}",
    "log_result": "logarithmic response: {}",
    "C": "C = {}",
    "hidden_layer_sizes": "hidden layers of {} units",
    "activation": "{} activation",
    "alpha": "L2 penalty {}",
    "l2_leaf_reg": "L2 penalty {}",
    "max_iter": "at most {} iterations",
}
_VALUES = {
    "matern32": "Matérn 3/2",
    "matern52": "Matérn 5/2",
    "gaussian": "Gaussian",
    "relu": "ReLU",
    "none": "no",
}


def model_name(model: str) -> str:
    title = ZOO[model].title
    is_a_brand = title[1:] != title[1:].lower()
    return _NAMES.get(model, title if is_a_brand else title.lower())


def in_prose(choice: Choice) -> str:
    if isinstance(choice, Blend):
        members = zip(choice.members, choice.weights, strict=True)
        shares = [f"{100 * weight:.0f} % {in_prose(member)}" for member, weight in members]
        return f"a weighted mean of {joined_with_and(shares)}"
    settings = ", ".join(
        _HYPERPARAMETERS.get(name, name.replace("_", " ") + " {}").format(_value_text(value))
        for name, value in choice.params.items()
    )
    return _with_its_form(choice) + f" ({settings})" * bool(settings)


def _with_its_form(recipe: Recipe) -> str:
    return model_name(recipe.model) + _IN_FORM[recipe.form.name]


def _value_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return joined_with_and([_value_text(part) for part in value])
    text = f"{value:.3g}" if isinstance(value, float) else str(value)
    return _VALUES.get(text, text.replace("_", " "))
