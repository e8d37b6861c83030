database: ecommerce
description: Loja virtual, com pedidos de 2025 e 2026

tables:
  clientes:
    description: Pessoas cadastradas na loja
    synonyms: [comprador, consumidor, customer, client, buyer]
    columns:
      nome: {synonyms: [name]}
      email: {synonyms: [e-mail]}
      cidade: {description: Cidade onde mora, synonyms: [município, city, town]}
  produtos:
    description: Catálogo da loja
    synonyms: [item, mercadoria, artigo, product]
    columns:
      nome: {synonyms: [name]}
      categoria: {synonyms: [departamento, category, department]}
      preco: {description: "Preço unitário, em reais", synonyms: [preço unitário, price, unit price]}
  pedidos:
    description: Um pedido por linha, de um só produto
    synonyms: [venda, compra, encomenda, order, sale, purchase]
    columns:
      quantidade: {description: Unidades compradas, synonyms: [unidades, quantity, units]}
      valor_total:
        description: Quantidade vezes preço, em reais
        synonyms: [valor, valor do pedido, value, amount, total value, order value]
      data_pedido: {synonyms: [data, data da compra, data da venda, date, order date]}
  pagamentos:
    description: Como cada pedido foi pago
    synonyms: [payment]
    columns:
      forma_pagamento: {synonyms: [meio de pagamento, método de pagamento, payment method]}
      parcelas: {description: 1 é à vista, synonyms: [prestações, installments]}
  entregas:
    description: O envio de cada pedido
    synonyms: [envio, remessa, delivery, shipment]
    columns:
      transportadora: {synonyms: [carrier]}
      frete: {description: Em reais; zero é grátis, synonyms: [freight, shipping cost]}
      prazo_dias:
        description: Dias até chegar
        synonyms: [prazo, prazo de entrega, tempo de entrega, delivery time]
  avaliacoes:
    description: Opinião deixada depois de um pedido
    synonyms: [opinião, review]
    columns:
      nota: {description: De 1 (pior) a 5 (melhor), synonyms: [estrelas, rating, score, stars]}
      comentario: {synonyms: [comment]}

metrics:
  faturamento:
    table: pedidos
    sql: sum(valor_total)
    description: Em reais, sem o frete
    synonyms: [receita, faturado, faturar, valor vendido, total vendido, valor gasto, gasto, gastar, render,
               revenue, spent, spend, spending]
  unidades vendidas:
    table: pedidos
    sql: sum(quantidade)
    synonyms: [vendidos, quantidade vendida, itens vendidos, quantidade de produtos vendidos, units sold, sold,
               selling]
  ticket médio:
    table: pedidos
    sql: round(avg(valor_total), 2)
    synonyms: [tíquete médio, average ticket, average order value]

rules:
  - '"Mais vendido" conta unidades vendidas, e não faturamento.'
