database: autopecas
description: ERP de um atacadista de autopeças com três lojas
filter: excl = 'N'

tables:
  tgpar:
    name: clientes
    key: [codpar]
    label: nompar
    date: dtcpar
    columns:
      codpar: {name: codigo}
      nompar: {name: nome}
      cidpar: {name: cidade}
      ufpar: {name: uf, synonyms: [estado]}
      segpar: {name: segmento, values: {O: Oficina, R: Revenda, F: Frotista}}
      blqpar: {name: situacao, values: {S: Bloqueado, "N": Liberado}}
      dtcpar: {name: data_cadastro, sql: "to_date(dtcpar::text, 'YYYYMMDD')"}
      limpar: {name: limite_credito, format: BRL}
  tgrep:
    name: representantes
    synonyms: [vendedor]
    key: [codrep]
    label: nomrep
    columns:
      codrep: {name: codigo}
      nomrep: {name: nome}
  tglin:
    name: linhas
    description: Linhas de produto
    synonyms: [categoria]
    key: [codlin]
    label: deslin
    columns:
      codlin: {name: codigo}
      deslin: {name: nome}
  tgpro:
    name: produtos
    synonyms: [peça]
    key: [codpro]
    label: despro
    columns:
      codpro: {name: codigo}
      despro: {name: descricao}
      codlin: {name: linha}
      marpro: {name: marca}
      prcpro: {name: preco, format: BRL}
      estpro: {name: estoque, format: integer}
  tgcab:
    name: notas
    description: Notas fiscais de saída, inclusive as canceladas
    key: [nunota]
    label: nunota
    date: dtneg
    columns:
      nunota: {name: numero}
      codemp: {name: loja, values: {"1": Matriz, "2": Taguatinga, "3": Triângulo}}
      codpar: {name: cliente}
      codrep: {name: representante}
      dtneg: {name: emissao, sql: "to_date(dtneg::text, 'YYYYMMDD')"}
      codtop: {name: operacao, values: {"1100": Venda, "1900": Garantia}}
      stanot: {name: situacao, values: {L: Confirmada, C: Cancelada}}
      forpag: {name: forma_pagamento, values: {B: Boleto, P: Pix, C: Cartão}}
      vlrfre: {name: frete, format: BRL}
  tgite:
    name: itens
    description: Itens das notas não canceladas
    filter: stanot <> 'C'
    key: [nunota, seq]
    date: dtneg
    columns:
      nunota: {name: nota}
      codpro: {name: produto}
      codemp: {name: loja, values: {"1": Matriz, "2": Taguatinga, "3": Triângulo}}
      dtneg: {name: emissao, sql: "to_date(dtneg::text, 'YYYYMMDD')"}
      codtop: {name: operacao, values: {"1100": Venda, "1900": Garantia}}
      qtdneg: {name: quantidade, format: integer}
      vlrtot: {name: total, format: BRL}
      vlrcus: {name: custo_total, format: BRL}
  tgfin:
    name: titulos
    description: Contas a receber
    synonyms: [duplicata]
    key: [nufin]
    label: nufin
    date: dtvenc
    columns:
      nufin: {name: numero}
      codpar: {name: cliente}
      codemp: {name: loja, values: {"1": Matriz, "2": Taguatinga, "3": Triângulo}}
      dtvenc: {name: vencimento, sql: "to_date(dtvenc::text, 'YYYYMMDD')"}
      dtbaix: {name: data_pagamento, sql: "to_date(nullif(dtbaix, 0)::text, 'YYYYMMDD')"}
      vlrdes: {name: valor, format: BRL}
      stafin: {name: situacao, values: {A: Em aberto, Q: Quitado}}

joins:
  - tgite.nunota -> tgcab.nunota
  - tgite.codpro -> tgpro.codpro
  - tgcab.codpar -> tgpar.codpar
  - tgcab.codrep -> tgrep.codrep
  - tgpro.codlin -> tglin.codlin
  - tgfin.codpar -> tgpar.codpar

metrics:
  faturamento: {table: tgite, sql: sum(vlrtot), where: codtop = 1100, format: BRL, synonyms: [vendas, receita]}
  custo: {table: tgite, sql: sum(vlrcus), where: codtop = 1100, format: BRL}
  unidades_vendidas: {table: tgite, sql: sum(qtdneg), where: codtop = 1100, format: integer}
  numero_de_vendas: {table: tgite, sql: count(DISTINCT nunota), where: codtop = 1100, format: integer}
  lucro: {formula: faturamento - custo, format: BRL}
  margem: {formula: (faturamento - custo) / faturamento, format: percent}
  ticket_medio: {formula: faturamento / numero_de_vendas, format: BRL}
  a_receber: {table: tgfin, sql: sum(vlrdes), where: "stafin = 'A'", format: BRL, synonyms: [saldo devedor]}

rules:
  - Remessa em garantia não é venda.
