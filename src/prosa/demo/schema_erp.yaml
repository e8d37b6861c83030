database: erp
description: ERP de um atacadista com duas filiais. Movimento de 2025 e 2026.
filter: d_e_l_e_t_ = ' '

tables:
  sa1010:
    name: clientes
    description: Cada par de código e loja é um cliente
    key: [a1_cod, a1_loja]
    label: a1_nome
    date: a1_dtcad
    columns:
      a1_cod: {name: codigo}
      a1_loja: {name: loja}
      a1_nome: {name: nome, sql: trim(a1_nome)}
      a1_est: {name: uf, synonyms: [estado]}
      a1_mun: {name: cidade, sql: trim(a1_mun)}
      a1_msblql: {name: situacao, values: {"1": Bloqueado, "2": Ativo}}
      a1_dtcad: {name: data_cadastro, sql: "to_date(nullif(trim(a1_dtcad), ''), 'YYYYMMDD')"}
  sa3010:
    name: vendedores
    key: [a3_cod]
    label: a3_nome
    columns:
      a3_cod: {name: codigo}
      a3_nome: {name: nome, sql: trim(a3_nome)}
      a3_senha: {hidden: true}
  sb1010:
    name: produtos
    key: [b1_cod]
    label: b1_desc
    columns:
      b1_cod: {name: codigo}
      b1_desc: {name: nome, sql: trim(b1_desc)}
      b1_tipo: {name: categoria, values: {BE: Bebidas, ME: Mercearia, LI: Limpeza}}
      b1_prv1: {name: preco, sql: "round(b1_prv1::numeric, 2)", format: BRL}
  sf2010:
    name: notas
    description: Notas fiscais de saída. O número se repete entre filiais.
    key: [f2_filial, f2_doc, f2_serie]
    label: f2_doc
    date: f2_emissao
    columns:
      f2_filial: {name: filial, values: {"01": Matriz, "02": Interior}}
      f2_doc: {name: numero}
      f2_serie: {name: serie}
      f2_cliente: {name: cliente}
      f2_loja: {name: loja}
      f2_emissao: {name: emissao, sql: "to_date(f2_emissao, 'YYYYMMDD')"}
      f2_vend1: {name: vendedor}
      f2_frete: {name: frete, sql: "round(f2_frete::numeric, 2)", format: BRL}
  sd2010:
    name: itens_nota
    key: [d2_filial, d2_doc, d2_serie, d2_item]
    date: d2_emissao
    columns:
      d2_filial: {name: filial, values: {"01": Matriz, "02": Interior}}
      d2_doc: {name: nota}
      d2_serie: {name: serie}
      d2_item: {name: item}
      d2_cliente: {name: cliente}
      d2_loja: {name: loja}
      d2_cod: {name: produto}
      d2_quant: {name: quantidade, format: integer}
      d2_total: {name: total, sql: "round(d2_total::numeric, 2)", format: BRL}
      d2_custo1: {name: custo_total, sql: "round(d2_custo1::numeric, 2)", format: BRL}
      d2_cf: {name: operacao, values: {"5102": Venda, "5910": Bonificação}}
      d2_emissao: {name: emissao, sql: "to_date(d2_emissao, 'YYYYMMDD')"}

joins:
  - sd2010.d2_filial, sd2010.d2_doc, sd2010.d2_serie -> sf2010.f2_filial, sf2010.f2_doc, sf2010.f2_serie
  - sd2010.d2_cliente, sd2010.d2_loja -> sa1010.a1_cod, sa1010.a1_loja
  - sd2010.d2_cod -> sb1010.b1_cod
  - sf2010.f2_cliente, sf2010.f2_loja -> sa1010.a1_cod, sa1010.a1_loja
  - sf2010.f2_vend1 -> sa3010.a3_cod

metrics:
  faturamento:
    table: sd2010
    sql: sum(round(d2_total::numeric, 2))
    where: d2_cf = '5102'
    format: BRL
    synonyms: [receita, vendas]
  custo: {table: sd2010, sql: "sum(round(d2_custo1::numeric, 2))", where: "d2_cf = '5102'", format: BRL}
  margem: {formula: (faturamento - custo) / faturamento, format: percent}

rules:
  - Bonificação não é venda.
  - Os nomes estão em maiúsculas e sem acento.
hidden: [sx3010]
