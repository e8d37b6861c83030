database: erp
filter: del = ' '
hidden: [judge.*]

tables:
  sa1:
    name: clientes
    key: [a_cod, a_loja]
    label: a_nome
    date: a_cad
    columns:
      a_cod: {name: codigo}
      a_loja: {name: loja}
      a_nome: {name: nome, sql: trim(a_nome)}
      a_uf: {name: uf}
      a_sit: {name: situacao, values: {"1": Bloqueado, "2": Ativo}}
      a_cad: {name: cadastro, sql: "to_date(nullif(trim(a_cad), ''), 'YYYYMMDD')"}
      a_renda: {hidden: true}
  sd2:
    name: itens
    filter: d_tipo <> 'C'
    date: d_dia
    columns:
      d_cli: {name: cliente}
      d_loja: {name: loja}
      d_fil: {name: filial, values: {"01": Matriz, "02": Sul}}
      d_prod: {name: produto}
      d_total: {name: total, sql: "round(d_total::numeric, 2)", format: BRL}
      d_dia: {name: dia, sql: "to_date(d_dia, 'YYYYMMDD')"}
      lucro: {sql: "(d_total - d_custo)::numeric", format: BRL}
  sd1:
    name: devolvidos
    date: v_dia
    columns:
      v_cli: {name: cliente}
      v_loja: {name: loja}
      v_fil: {name: filial, values: {"01": Matriz, "02": Sul}}
      v_dia: {name: entrada, sql: "to_date(nullif(v_dia, 0)::text, 'YYYYMMDD')"}

joins:
  - sd2.d_cli, sd2.d_loja -> sa1.a_cod, sa1.a_loja
  - sd1.v_cli, sd1.v_loja -> sa1.a_cod, sa1.a_loja
  - sd2.d_prod -> produtos.id

metrics:
  faturamento: {table: sd2, sql: "sum(d_total::numeric)", where: "d_cf = 'venda'", format: BRL, synonyms: [receita, vendas]}
  custo: {table: sd2, sql: "sum(d_custo::numeric)", where: "d_cf = 'venda'", format: BRL}
  linhas: {table: sd2, sql: count(*), format: integer}
  mediana: {table: sd2, sql: percentile_cont(0.5) WITHIN GROUP (ORDER BY d_total)}
  devolucoes: {table: sd1, sql: sum(v_total), format: BRL}
  margem: {formula: (faturamento - custo) / faturamento, format: percent}
  faturamento_liquido: {formula: faturamento - devolucoes, format: BRL}
