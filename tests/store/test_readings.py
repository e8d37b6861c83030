def test_a_reading_is_its_users_own_replaces_the_last_and_goes_with_them(store):
    store.users.add("ana")
    store.readings.confirm("ana", "Vendas por mês?", "first")
    store.readings.confirm("ana", "vendas por mes", "second")
    assert store.readings.of("ana", "VENDAS  por mês") == "second"
    assert store.readings.of("bia", "vendas por mês") is store.readings.of("ana", "vendas por ano") is None
    store.users.remove("ana")
    assert store.readings.of("ana", "vendas por mês") is None
