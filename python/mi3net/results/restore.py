"""Stored fields back to a result, in today's shape whichever release stored them."""

from collections.abc import Mapping
from typing import Any

from ..io.storage import DAMAGE, stored_fields
from ..messages import InputError, examples
from .base import Result
from .comparison import Comparison
from .direct import DirectNetwork
from .models import PairModels
from .network import Network

# Stored data can become only one of these classes.
KINDS: dict[str, type[Result]] = {
    kind.__name__: kind for kind in (PairModels, Network, DirectNetwork, Comparison)
}


def from_parts(parts: Mapping[str, Any]) -> Result:
    """The result that ``storage.to_parts`` took apart."""
    fields = stored_fields(parts)
    return restored(parts["kind"], fields)


def restored(kind: str, fields: dict[str, Any]) -> Result:
    """A result from its class's name and its fields, as files, AnnData slots and R objects keep them."""
    if kind not in KINDS:
        raise InputError(f"The result's kind, {kind!r}, is none of {examples(KINDS)}.")
    try:
        if "signs" in fields:  # format 1 kept them beside the table, by its row numbers
            signs = fields.pop("signs")[fields["table"].index]
            fields["table"] = fields["table"].assign(sign_1=signs[:, 0], sign_2=signs[:, 1])
        if "groupby" in (params := fields.get("params", {})):  # format 1 named a group by keys of its own
            params["samples"] = f"{params.pop('groupby')}={params.pop('group')}"
        return KINDS[kind](**fields)
    except DAMAGE as error:
        raise InputError(f"The stored result is damaged ({error!r}).") from error
