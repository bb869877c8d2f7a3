"""The expression that a method would be given."""

import mi3net
from mi3net.api.inputs import opened
from mi3net.data.prepare import prepare
from mi3net.options import filled
from mi3net.settings import DataSettings


def prepared(data, wants_log=False, **options):
    settings = DataSettings.of(filled(mi3net.search_pairs, options))
    return prepare(*opened(data, settings), wants_log=wants_log)
