# Folded words, in Portuguese and English, that say what a column is for.

key_markers: id cod codigo cd code key chave fk pk sk uuid ref num numero nr number no
count_markers: num numero nr number no
name_fillers: tb tbl tab t dim dm fato fact cad de do da of
# `tipo_cliente_id` holds small numbers, which are all ids of `clientes` too.
not_the_thing_itself: >
  tipo tp type kind status situacao categoria category grupo group classe class nivel level perfil profile
  segmento segment externo external legado legacy
# Unique in many tables, and never about another one.
untelling_keys: nome name titulo title descricao description slug email

# In the name of a column that is never read.
secret: >
  senha password passwd pwd pass passphrase passcode hash salt token secret segredo apikey credential credencial
  otp totp mfa pin cvv cvc jwt cookie nonce encrypted criptografado criptografada
secret_pairs: >
  api_key access_key private_key auth_key session_key signing_key encryption_key license_key session_id
  chave_api chave_privada chave_acesso card_number numero_cartao num_cartao nr_cartao security_code
  codigo_seguranca recovery_code codigo_recuperacao reset_code verification_code codigo_verificacao

# In the name of a column about one person, or of free text.
personal: >
  sobrenome surname firstname lastname fullname apelido nickname username login email mail telefone tel fone
  phone celular cel mobile whatsapp fax cpf cnpj rg cnh pis nis cns crm oab ssn passaporte passport documento
  document doc matricula placa plate endereco address addr logradouro rua street avenida bairro complemento cep
  zip zipcode postal postcode ip iban conta account agencia pix nascimento birth dob observacao obs comentario
  comment nota note anotacao mensagem message texto text body bio biografia remark justificativa relato queixa
  diagnostico diagnosis prontuario assunto subject url site foto photo avatar by por
# A table or a column that holds people.
people: >
  pessoa person people cliente client customer usuario user paciente patient aluno aluna student estudante
  funcionario employee empregado colaborador staff professor teacher instructor medico doctor physician
  enfermeiro nurse vendedor seller salesperson rep motorista driver autor author ator actor artista artist
  diretor director gerente manager gestor supervisor responsavel owner dono proprietario titular contato contact
  membro member socio candidato candidate comprador buyer atendente agent agente operador operator tecnico
  analista consultor advogado lawyer mae pai mother father conjuge spouse dependente beneficiario destinatario
  recipient remetente sender assignee reviewer aprovador solicitante hospede guest passageiro passenger
  jogador player cantor singer entregador corretor lead assinante subscriber tutor coordenador
  chefe head lider leader encarregado representante representative
# What a row is called.
naming: nome nm name titulo title descricao description desc ds rotulo label sigla
# A column, or a look-up table, of kinds of thing.
category: >
  status situacao estado state tipo tp type kind categoria category subcategoria classe class classificacao
  grupo group genero gender genre sexo sex uf pais country regiao region continente continent cidade city
  municipio provincia province moeda currency idioma language lingua canal channel forma metodo method meio
  modalidade mode modo nivel level prioridade priority severidade severity fase etapa stage turno shift periodo
  segmento segment setor sector departamento department area especialidade specialty speciality marca brand cor
  color colour tamanho size unidade unit plano plan convenio rating resultado result origem source bandeira
  cargo role papel disciplina curso course serie formato format platform plataforma tier porte transportadora
  carrier sub subtipo combustivel fuel material vinculo regime natureza finalidade escolaridade titulacao grau
  degree faixa frequencia frequency dispositivo device navegador browser banco bank loja store filial branch
  nacionalidade nationality temporada season estagio condicao condition risco risk zona zone divisao division
# A category even beside a word for a person.
classifier: >
  status situacao tipo tp type kind categoria category sexo sex genero gender uf forma metodo method meio modo
  mode nivel level
place: cidade city municipio estado state uf pais country regiao region

# Enough to notice a column of people whose name does not say so.
given_names: >
  ana maria joao jose antonio francisco carlos paulo pedro lucas luiz luis marcos gabriel rafael daniel marcelo
  bruno eduardo felipe rodrigo manoel manuel mateus matheus andre fernando fabio leonardo gustavo guilherme
  leandro tiago thiago anderson ricardo marcio jorge alexandre roberto edson diego vitor victor sergio claudio
  renato vinicius davi miguel arthur heitor bernardo caio igor otavio henrique francisca antonia adriana juliana
  marcia fernanda patricia aline sandra camila amanda bruna jessica leticia julia luciana vanessa mariana
  gabriela vera larissa claudia beatriz bia luana rita sonia renata eliane carla paula helena alice laura sofia
  isabela manuela luiza luisa joana lucia tereza teresa daniela carolina raquel debora elisa silva santos souza
  sousa oliveira pereira lima ferreira costa rodrigues almeida alves carvalho gomes ribeiro james john robert
  michael william david richard joseph thomas charles christopher matthew anthony steven paul andrew joshua kevin
  brian george edward peter bob mike tom jack mary jennifer linda elizabeth barbara susan sarah karen nancy lisa
  betty margaret emily emma olivia jane anna carol smith johnson williams jones miller davis wilson
saints: sao santo santa san saint st

# Words of a question that are not about a stored value.
common: >
  a o as os um uma uns umas de do da dos das em no na nos nas ao aos por pelo pela pelos pelas para pra com sem
  sob sobre entre ate desde e ou mas se que qual quais quem quando onde como quanto quanta quantos quantas cada
  todo toda todos todas tudo algum alguma nenhum nenhuma outro outra outros outras mais menos maior menor maiores
  menores melhor pior muito muitos pouco nao sim ja so tambem ainda agora este esta esse essa isso isto aquele
  deste desta desse dessa neste nesta nesse nessa ele ela eles elas eu me meu minha seu sua seus suas nosso nossa
  ha tem temos tinha teve tiveram ter foi foram era eram sao ser sera estao estava existe existem fez fizeram
  faz mostre mostra mostrar liste lista listar diga quero queria gostaria saber ver favor total totais soma media
  numero quantidade valor valores nome nomes dia dias mes meses ano anos semana hoje ontem data ultimo ultima
  ultimos ultimas primeiro primeira primeiros passado passada antes depois acima abaixo apenas ordem
  the an of in on at to for from by with without and or but if not is are was were be been am has have had does
  did will would can could may what which who whom whose when where how many much each every all any some other
  more most less least than that this these those there their them they it its his her he she we us our you your
  i my show list give find get tell return display count number sum average mean maximum minimum name names day
  days month months year years week today date last first top only also per between over under above below after
  before order both either please
  janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro domingo sabado
  january february march april june july august september october november december
# A word after one of these may be somebody's name.
introducers: da do de para chamado chamada of by for named called
