-- A SQLite store as format 0002 wrote it. Never edit it: add a file for each new format.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0002');
CREATE TABLE audit (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	user_name TEXT NOT NULL, 
	role TEXT, 
	channel TEXT NOT NULL, 
	question TEXT, 
	"database" TEXT, 
	sql TEXT, 
	row_count BIGINT, 
	outcome TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "audit" VALUES(1,'2027-01-02 12:07:32.095355','ana','vendas','chat','qual o total?','loja','SELECT sum(valor) FROM pedidos',1,'ok');
INSERT INTO "audit" VALUES(2,'2027-01-02 12:07:32.096886','ana','vendas','chat','e em 2025?',NULL,NULL,NULL,'failed');
CREATE TABLE boards (
	id TEXT NOT NULL, 
	user_name TEXT NOT NULL, 
	title TEXT NOT NULL, 
	shared_by_link BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "boards" VALUES('e91f5a5a7e7145f28c1cb1e8700e7c23','ana','Diretoria',0,'2027-01-04 16:15:47.347372');
CREATE TABLE cards (
	id TEXT NOT NULL, 
	board_id TEXT NOT NULL, 
	position BIGINT NOT NULL, 
	question TEXT NOT NULL, 
	asked TEXT NOT NULL, 
	asked_at DATETIME NOT NULL, 
	"database" TEXT NOT NULL, 
	sql TEXT NOT NULL, 
	chart_json TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(board_id) REFERENCES boards (id) ON DELETE CASCADE
);
INSERT INTO "cards" VALUES('a61c35311c294c59878d57b9e6dc68ca','e91f5a5a7e7145f28c1cb1e8700e7c23',1,'Total','qual o total?','2027-01-02 12:07:32.094135','loja','SELECT sum(valor) FROM pedidos','{"chart": {"kind": "number", "x": null, "y": [0], "series": null}, "columns": ["sum"]}');
CREATE TABLE conversations (
	id TEXT NOT NULL, 
	user_name TEXT NOT NULL, 
	title TEXT NOT NULL, 
	updated_at DATETIME NOT NULL, "database" TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "conversations" VALUES('e0b9fa2cb5764b5393843b4e104085a9','ana','qual o total?','2027-01-02 12:07:32.096533','loja');
CREATE TABLE credentials (
	digest TEXT NOT NULL, 
	user_name TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	expires_at DATETIME, 
	PRIMARY KEY (digest)
);
INSERT INTO "credentials" VALUES('e87a0bea9f0c3da7f68db09eb294dcca9089fc22eb9a21b80696b9148019bf27','ana','token',NULL);
CREATE TABLE flags (
	turn_id TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	user_name TEXT NOT NULL, 
	at DATETIME NOT NULL, 
	question TEXT NOT NULL, 
	earlier_json TEXT NOT NULL, 
	"database" TEXT, 
	queries_json TEXT NOT NULL, 
	comment TEXT, 
	closed BOOLEAN NOT NULL, 
	PRIMARY KEY (turn_id, reason)
);
INSERT INTO "flags" VALUES('0a9a2450549f4b87ab05d7fb7b0d5039','wrong','ana','2027-01-04 16:15:47.318611','e em 2025?','["qual o total?"]','loja','[]','faltou 2025',0);
CREATE TABLE marks (
	id TEXT NOT NULL, 
	user_name TEXT NOT NULL, 
	marked_at DATETIME NOT NULL, 
	question TEXT NOT NULL, 
	queries_json TEXT NOT NULL, 
	follow_up BOOLEAN NOT NULL, 
	set_aside BOOLEAN NOT NULL, asked_at DATETIME, confirmed BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "marks" VALUES('99c41212c8c041d7a50f457fd2cf33d7','ana','2027-01-02 12:07:32.098444','qual o total?','[{"database":"loja","sql":"SELECT sum(valor) FROM pedidos"}]',0,0,'2027-01-02 12:07:32.094135',1);
CREATE TABLE memory (
	user_name TEXT NOT NULL, 
	field TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (user_name, field)
);
INSERT INTO "memory" VALUES('ana','cargo','gerência');
INSERT INTO "memory" VALUES('ana','ultimo_tema','qual o total?');
CREATE TABLE readings (
	user_name TEXT NOT NULL, 
	question_digest TEXT NOT NULL, 
	reading TEXT NOT NULL, 
	PRIMARY KEY (user_name, question_digest)
);
INSERT INTO "readings" VALUES('ana','54d71c0e0d8918f9c553e674f88b769bfdf216837753578d4dcd3d97b3ecda70','soma de valor por mês');
CREATE TABLE results (
	id TEXT NOT NULL, 
	turn_id TEXT NOT NULL, 
	position BIGINT NOT NULL, 
	result_json TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(turn_id) REFERENCES turns (id) ON DELETE CASCADE
);
INSERT INTO "results" VALUES('408f93a16f91492389550860a869539f','99c41212c8c041d7a50f457fd2cf33d7',0,'{"sql":"SELECT sum(valor) FROM pedidos","columns":[{"name":"sum","type":"numeric"}],"truncated":true,"warnings":[{"kind":"last_day_cut","message":"Atenção."}],"id":"408f93a16f91492389550860a869539f","database":"loja","chart":{"kind":"number","x":null,"y":[0],"series":null},"rows":[["10.50"]]}');
CREATE TABLE shares (
	board_id TEXT NOT NULL, 
	user_name TEXT NOT NULL, 
	PRIMARY KEY (board_id, user_name), 
	FOREIGN KEY(board_id) REFERENCES boards (id) ON DELETE CASCADE
);
INSERT INTO "shares" VALUES('e91f5a5a7e7145f28c1cb1e8700e7c23','(owner)');
CREATE TABLE signing_keys (
	purpose TEXT NOT NULL, 
	secret TEXT NOT NULL, 
	PRIMARY KEY (purpose)
);
CREATE TABLE subscriptions (
	board_id TEXT NOT NULL, 
	user_name TEXT NOT NULL, 
	frequency TEXT NOT NULL, 
	due_at DATETIME NOT NULL, 
	sent_at DATETIME, 
	failure TEXT, 
	PRIMARY KEY (board_id, user_name), 
	FOREIGN KEY(board_id) REFERENCES boards (id) ON DELETE CASCADE
);
INSERT INTO "subscriptions" VALUES('e91f5a5a7e7145f28c1cb1e8700e7c23','ana','weekly','2027-01-11 10:00:00.000000',NULL,NULL);
CREATE TABLE team_questions (
	id TEXT NOT NULL, 
	question TEXT NOT NULL, 
	"database" TEXT NOT NULL, 
	sql TEXT NOT NULL, 
	published_by TEXT NOT NULL, 
	published_at DATETIME NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "team_questions" VALUES('9bf85310a3bb406dbe556820631814ed','quantos pedidos?','loja','SELECT count(*) FROM pedidos','ana','2027-01-04 16:15:47.335215');
CREATE TABLE turns (
	id TEXT NOT NULL, 
	conversation_id TEXT NOT NULL, 
	asked_at DATETIME NOT NULL, 
	follow_up BOOLEAN NOT NULL, 
	question TEXT NOT NULL, 
	text TEXT NOT NULL, 
	source TEXT NOT NULL, 
	queries_json TEXT NOT NULL, 
	suggestions_json TEXT NOT NULL, 
	reference TEXT, partial BOOLEAN DEFAULT 0 NOT NULL, mark_id TEXT, cause TEXT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(conversation_id) REFERENCES conversations (id) ON DELETE CASCADE
);
INSERT INTO "turns" VALUES('99c41212c8c041d7a50f457fd2cf33d7','e0b9fa2cb5764b5393843b4e104085a9','2027-01-02 12:07:32.094135',0,'qual o total?','Dá 10,50.','model','[{"database":"loja","sql":"SELECT sum(valor) FROM pedidos"}]','[]',NULL,0,NULL,NULL);
INSERT INTO "turns" VALUES('0a9a2450549f4b87ab05d7fb7b0d5039','e0b9fa2cb5764b5393843b4e104085a9','2027-01-02 12:07:32.096533',1,'e em 2025?','Falha ao processar com o agente.','none','[]','[]','0a1b2c3d',0,NULL,NULL);
CREATE TABLE users (
	name TEXT NOT NULL, 
	role TEXT, 
	created_at DATETIME NOT NULL, curator BOOLEAN DEFAULT 0 NOT NULL, email TEXT, 
	PRIMARY KEY (name)
);
INSERT INTO "users" VALUES('ana','vendas','2027-01-02 12:07:32.092851',1,'ana@example.com');
CREATE INDEX ix_credentials_user_name ON credentials (user_name);
CREATE INDEX ix_conversations_recent ON conversations (user_name, updated_at);
CREATE INDEX ix_turns_in_order ON turns (conversation_id, asked_at);
CREATE INDEX ix_results_turn_id ON results (turn_id);
CREATE INDEX ix_marks_user_name ON marks (user_name);
CREATE INDEX ix_audit_at ON audit (at);
CREATE INDEX ix_flags_at ON flags (at);
CREATE INDEX ix_flags_user_name ON flags (user_name);
CREATE INDEX ix_boards_user_name ON boards (user_name);
CREATE INDEX ix_shares_user_name ON shares (user_name);
CREATE INDEX ix_cards_board_id ON cards (board_id);
CREATE INDEX ix_subscriptions_due_at ON subscriptions (due_at);
COMMIT;
