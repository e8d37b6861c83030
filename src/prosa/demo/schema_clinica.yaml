database: clinica
description: Clínica médica, com consultas de 2025 e 2026

tables:
  pacientes:
    description: Pessoas cadastradas na clínica
    synonyms: [patient]
    columns:
      nome: {synonyms: [name]}
      nascimento:
        description: Data de nascimento
        synonyms: [nascido, nascer, birth, born, birth date, date of birth]
      cidade: {description: Cidade onde mora, synonyms: [município, city, town]}
  medicos:
    description: Corpo clínico
    synonyms: [médica, profissional, doutor, doutora, dr, dra, especialista, doctor, physician]
    columns:
      nome: {synonyms: [name]}
      especialidade: {synonyms: [área, specialty, speciality]}
  consultas:
    description: Uma consulta por linha
    synonyms: [atendimento, agendamento, appointment, visit, consultation]
    columns:
      data_consulta: {synonyms: [data, date, appointment date]}
      status: {description: "agendada, realizada ou cancelada", synonyms: [situação]}
  cobrancas:
    description: O que foi cobrado por consulta realizada
    synonyms: [charge, bill]
    columns:
      convenio:
        description: Plano de saúde, ou Particular
        synonyms: [plano, plano de saúde, insurance, health plan]
      valor: {description: Em reais, synonyms: [preço, amount, price, fee]}
  exames:
    description: Exames pedidos em uma consulta
    synonyms: [exam, test]
    columns:
      tipo: {synonyms: [type, kind]}
      resultado: {description: normal ou alterado, synonyms: [laudo, result]}

metrics:
  total cobrado:
    table: cobrancas
    sql: sum(valor)
    description: Em reais
    synonyms: [faturamento da clínica, receita da clínica, arrecadação, arrecadar, cobrar, billed]
  cancelamentos:
    table: consultas
    sql: count(*)
    where: status = 'cancelada'
    synonyms: [desmarcações, cancellations]
  taxa de cancelamento:
    table: consultas
    sql: round(100.0 * count(*) FILTER (WHERE status = 'cancelada') / count(*), 1)
    description: Em porcentagem
    synonyms: [percentual de cancelamento, cancellation rate]

rules:
  - Uma contagem de consultas inclui todos os status, a menos que a pergunta cite um.
  - A data de uma cobrança ou de um exame é a da sua consulta.
