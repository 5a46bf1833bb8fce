"""Decisions about a party: how fair it is, and which house rules to use."""

import lazy_loader

# `des.fairness` is looked up as an attribute of this package.
__getattr__, _, _ = lazy_loader.attach(__name__, ["fairness"])
