import pytest

from prosa.store import MemoryRefusedError


def test_fields_are_saved_changed_and_erased_for_one_user(store):
    store.memory.write("ana", {"cargo": "analista", "nome_tratamento": "Ana"})
    store.memory.write("bia", {"cargo": "diretora"})
    store.memory.write("ana", {"cargo": "gerente", "nome_tratamento": ""})
    assert store.memory.read("ana") == {"cargo": "gerente"}
    store.memory.erase("ana")
    assert (store.memory.read("ana"), store.memory.read("bia")) == ({}, {"cargo": "diretora"})


def test_the_limit_counts_characters_and_not_bytes(store):
    store.memory.write("ana", {"preferencias": "🙂" * 2000})
    assert store.memory.read("ana") == {"preferencias": "🙂" * 2000}


def test_one_bad_field_saves_nothing(store):
    for bad in (
        {"senha": "x"},
        {"preferencias": "x" * 2001},
        {"preferencias": "a\0"},
        {"preferencias": "\ud800"},
    ):
        with pytest.raises(MemoryRefusedError):
            store.memory.write("ana", {"cargo": "analista", **bad})
    assert store.memory.read("ana") == {}
