"""The box of a kernel's weights, in a real browser."""

from playwright.sync_api import expect


def test_typed_weights_may_have_decimal_commas(app):
    app.page.get_by_text("Edit the kernel").click()
    weights = app.page.get_by_label("Weights")
    weights.fill("0,25 0,5 0,25")
    weights.blur()
    expect(weights).to_have_value("0.25  0.5  0.25")
