database: atacado
filter: del = ' '
tables:
  t01:
    name: clientes
    key: [cod]
    label: nom
    date: dt
    columns:
      cod: {name: codigo}
      nom: {name: fantasia}
      dt: {name: desde, sql: "to_date(dt, 'YYYYMMDD')"}
  t02: {name: vendedores, key: [cod], label: nom, columns: {cod: {name: codigo}, nom: {name: nome}}}
  t03: {name: produtos, key: [cod], label: nom, columns: {cod: {name: codigo}, nom: {name: nome}}}
  t04:
    name: itens
    date: dt
    columns:
      dt: {name: emissao, sql: "to_date(dt, 'YYYYMMDD')"}
      op: {name: operacao, values: {V: Faturada, B: Brinde}}
      qt: {name: quantidade}
      vl: {name: total, format: BRL}
  t05:
    name: trocas
    date: dt
    columns:
      dt: {name: entrada, sql: "to_date(dt, 'YYYYMMDD')"}
joins:
  - t04.cli -> t01.cod
  - t04.ven -> t02.cod
  - t04.pro -> t03.cod
  - t05.cli -> t01.cod
metrics:
  faturamento: {table: t04, sql: sum(vl), where: "op = 'V'", format: BRL, synonyms: [vendas]}
  unidades: {table: t04, sql: sum(qt), where: "op = 'V'", format: integer}
  devolucoes: {table: t05, sql: sum(vl), format: BRL}
  faturamento_liquido: {formula: faturamento - devolucoes, format: BRL}
  perda: {formula: devolucoes / faturamento, format: percent}
