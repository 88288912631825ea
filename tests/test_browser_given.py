"""A visitor's own labelling, in a real browser."""

import numpy as np
from playwright.sync_api import expect

from lpdg_viz import example


def test_it_comes_on_show_and_goes(app, tmp_path):
    np.save(blank := tmp_path / "blank.npy", np.zeros(example("deconv-text").mrf.shape))
    app.settle().finish().upload("Your labelling", blank)
    app.settle("store.reference === 'given' && store.frame.status === 'optimal'")
    expect(app.page.locator(".totals")).to_contain_text("the gap of your labelling")
    expect(app.page.get_by_text("Yours above best")).to_be_visible()
    app.click("Remove: Your labelling")
    expect(app.page.locator(".totals")).to_contain_text("Now no gap is left")
    expect(app.page.get_by_text("Yours above best")).to_be_hidden()
