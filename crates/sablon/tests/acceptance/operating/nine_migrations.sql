BEGIN TRANSACTION;
CREATE TABLE _sqlx_migrations (
    version BIGINT PRIMARY KEY,
    description TEXT NOT NULL,
    installed_on TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,
    success BOOLEAN NOT NULL,
    checksum BLOB NOT NULL,
    execution_time BIGINT NOT NULL
);
INSERT INTO "_sqlx_migrations" VALUES(1,'first','2027-01-04 17:25:44',1,X'12C5842CA59653DB53653A3D4EA0C221C02FE7256BDABD8639095857F600CC9E842101ED7EE61B9159AE363262AFFEC9',6577611);
INSERT INTO "_sqlx_migrations" VALUES(2,'purposes','2027-01-04 17:25:44',1,X'FFB791E9CB429A7683D1EDB0870921843D5CF171AB9EC62CD76E71F67224F6B66F8EA9B9796724A8A50AC1F32FADA320',3963442);
INSERT INTO "_sqlx_migrations" VALUES(3,'versions','2027-01-04 17:25:44',1,X'A5A790E883BF85092642F8CA781796C9C97FF2E452A1720D0B989A975DE1B514C3477D5284C892DB53F7BBED989B70DB',3092066);
INSERT INTO "_sqlx_migrations" VALUES(4,'remotes','2027-01-04 17:25:44',1,X'BEB54BE457C99F8F4AE87936843540B9109E5F4B3127A75CE2215234B5DCA508BCB9DA688A93098B278004699FC9530F',4033196);
INSERT INTO "_sqlx_migrations" VALUES(5,'apps','2027-01-04 17:25:44',1,X'5F1EEF3C693F29428FF0DA44360A0F89A71E44B867BA6EE8CEF3C1D4AD5F95606CD825214CA95B507FD6728508579C19',1985287);
INSERT INTO "_sqlx_migrations" VALUES(6,'conversations','2027-01-04 17:25:44',1,X'DA568F198384E50AC134994F5CB09EF64D292CED6ED061E6BA1D83B601063EA5A6FC69D38CFE8FA320F403FA5AD5C12A',4011664);
INSERT INTO "_sqlx_migrations" VALUES(7,'jobs','2027-01-04 17:25:44',1,X'C5A064BB8914E8903A04D7AB9BFA52502A4A65E656C851A5C41ECE6788F4B1F24D6B89222D0EDD4C2D9005F13ED3D0C3',3959196);
INSERT INTO "_sqlx_migrations" VALUES(8,'templates','2027-01-04 17:25:44',1,X'C9FA6DB0FFA12380B2444B6B591F74D821147400F1E58166225E2D449ABEFD82F069C4590D2922267696EC44BFA6B49C',4876291);
INSERT INTO "_sqlx_migrations" VALUES(9,'keys','2027-01-04 17:25:44',1,X'AF4AE189B82C00859F56CB17DDAB94DD49EB7EC77EF7735FCE673CD15A3930B91F4CBB5CC42FB5A143702E51CC8159FC',3953097);
CREATE TABLE api_keys (
    id TEXT PRIMARY KEY,
    owner_id TEXT NOT NULL REFERENCES owners (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    created_at BIGINT NOT NULL
);
INSERT INTO "api_keys" VALUES('2bn3bd5g6j3g','ghe80kxkb3nv','agent','e2b','328ccfe2b442d81368ea1906a82b1a3475283013b5992678903cd545e3d7119e',1799083547178);
CREATE TABLE apps (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    subdomain TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL, -- JSON
    UNIQUE (project_id, name)
);
INSERT INTO "apps" VALUES('rfm70fpv661h','x5wetj2jrsza','web','shop-rfm70fpv','{"owner":"ghe80kxkb3nv","edits":{"kind":null,"folder":null,"dockerfile":null,"setup":null,"install":null,"build":null,"output":null,"start":null,"port":null,"health":null,"private":false,"exclusive":false,"allow":[]},"spec":{"image":null,"limits":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"env":{},"setup":null,"install":null,"services":[],"keep":[],"pause_after":null,"on_out_of_memory":"fail","stays_awake":false,"retention":"archive","quota":"projects","fittings":{"shelf":null,"layers":[],"data_of":null,"nests":false,"read_only":false,"keeps_layer":false},"lifetime":null,"outbound":{"allow":[],"deny":[]},"visitors":{"reach_any_port":false,"wake_it":false},"template":null},"data":"gws6n87rhdcw","live":{"release":1,"sandbox":"2xtyjt917713"},"installed":null,"steps":null}');
CREATE TABLE credentials (
    hash TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    owner_id TEXT NOT NULL REFERENCES owners (id) ON DELETE CASCADE,
    expires_at BIGINT NOT NULL
);
INSERT INTO "credentials" VALUES('cea62a25cbb2ceb05adf7dde2c9a7d447dfa1d0ee9d115e89f76e274e15f043a','sign_in_link','ghe80kxkb3nv',1799169944895);
CREATE TABLE intervals (
    sandbox_id TEXT NOT NULL,
    revision BIGINT NOT NULL, -- the one that began it
    started_at BIGINT NOT NULL,
    started_tick BIGINT NOT NULL, -- on the machine's monotonic clock, which durations come from
    duration BIGINT NOT NULL, -- while it is open, up to the last heartbeat
    is_open BIGINT NOT NULL,
    millicpus BIGINT NOT NULL,
    memory_mb BIGINT NOT NULL,
    disk_mb BIGINT NOT NULL,
    PRIMARY KEY (sandbox_id, revision)
);
INSERT INTO "intervals" VALUES('hx6yzem4cgnk',2,1799083545441,23478516,1786,0,2000,2048,10240);
INSERT INTO "intervals" VALUES('65kjazepfvcm',2,1799083546006,23479081,440,0,2000,2048,10240);
INSERT INTO "intervals" VALUES('gws6n87rhdcw',2,1799083546578,23479653,93,0,2000,2048,10240);
INSERT INTO "intervals" VALUES('2xtyjt917713',2,1799083546880,23479955,180,0,2000,2048,10240);
CREATE TABLE ledger_subjects (
    sandbox_id TEXT PRIMARY KEY,
    owner_id TEXT NOT NULL REFERENCES owners (id),
    project_id TEXT NOT NULL,
    name TEXT NOT NULL,
    labels TEXT NOT NULL -- JSON
, purpose TEXT NOT NULL DEFAULT 'sandbox');
INSERT INTO "ledger_subjects" VALUES('hx6yzem4cgnk','ghe80kxkb3nv','x5wetj2jrsza','shop','{"team":"tea"}','sandbox');
INSERT INTO "ledger_subjects" VALUES('1tnvkcqspfj5','ghe80kxkb3nv','1kj7qwqmeeek','fresh','{}','sandbox');
INSERT INTO "ledger_subjects" VALUES('65kjazepfvcm','ghe80kxkb3nv','x5wetj2jrsza','shop','{"team":"tea"}','build');
INSERT INTO "ledger_subjects" VALUES('gws6n87rhdcw','ghe80kxkb3nv','x5wetj2jrsza','shop','{"team":"tea"}','app');
INSERT INTO "ledger_subjects" VALUES('2xtyjt917713','ghe80kxkb3nv','x5wetj2jrsza','shop','{"team":"tea"}','app');
CREATE TABLE owners (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);
INSERT INTO "owners" VALUES('ghe80kxkb3nv','admin');
CREATE TABLE platform (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
);
INSERT INTO "platform" VALUES('model','{"name":"anthropic/scripted","url":"http://127.0.0.1:33593","key":"14359787159bafe5a915547febab6cdcca57282931e0b33a6bc3b73cdb5a87f1e5d45fc2991c020c781241d1deb27eba4dee9df9be791e4ccbfe7c","window":null}');
CREATE TABLE project_labels (
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (project_id, name)
);
INSERT INTO "project_labels" VALUES('x5wetj2jrsza','team','tea');
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    owner_id TEXT NOT NULL REFERENCES owners (id),
    sandbox_id TEXT NOT NULL UNIQUE REFERENCES sandboxes (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL, -- the name in lower case
    kind TEXT NOT NULL,
    starter TEXT,
    labels TEXT NOT NULL, -- JSON
    created_at BIGINT NOT NULL,
    idempotency_key TEXT,
    request_hash TEXT, job TEXT, has_unfinished_job BIGINT NOT NULL DEFAULT 0,
    UNIQUE (owner_id, name_key),
    UNIQUE (owner_id, idempotency_key)
);
INSERT INTO "projects" VALUES('x5wetj2jrsza','ghe80kxkb3nv','hx6yzem4cgnk','shop','shop','studio','static','{"team":"tea"}',1799083545054,NULL,NULL,NULL,0);
INSERT INTO "projects" VALUES('1kj7qwqmeeek','ghe80kxkb3nv','1tnvkcqspfj5','fresh','fresh','studio',NULL,'{}',1799083545106,NULL,NULL,NULL,0);
CREATE TABLE releases (
    app_id TEXT NOT NULL REFERENCES apps (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    record TEXT NOT NULL, -- JSON
    PRIMARY KEY (app_id, number)
);
INSERT INTO "releases" VALUES('rfm70fpv661h',1,'{"number":1,"created_at":"2027-01-04T17:25:45.97Z","state":"retired","failure":null,"plan":{"kind":"static","folder":null,"dockerfile":null,"setup":null,"install":null,"build":null,"output":".","start":null,"port":8080,"health":"/","private":false,"exclusive":false,"allow":[]},"missing_variables":[],"port":8080,"is_port_a_guess":false,"built":{"base":"33fa540920760c529bd1830998b1bacee8124df692f7f23235135a0205aa0144","layers":[{"digest":"d12e25953cdbc82cee04a5209f88464bbe8289dd835d62b88735b096db763b18","size":3973,"diff_id":"5ede6925e777dcf2ebc9d052748a22bd7253e0be9e1e3df271dc90f2cf67b414"}],"configuration":{"created":"2027-01-04T17:25:45.97Z","config":{"Cmd":["/bin/bash","-c","exec nginx -e stderr -c /srv/nginx.conf"],"Env":["DATA_DIR=/data","HOST=0.0.0.0","NODE_ENV=production","PORT=8080","PYTHONUNBUFFERED=1"],"ExposedPorts":{"8080/tcp":{}},"User":"1000:1000","Volumes":{"/data":{}},"WorkingDir":"/workspace"}}}}');
CREATE TABLE remotes (
    project_id TEXT PRIMARY KEY REFERENCES projects (id) ON DELETE CASCADE,
    remote TEXT NOT NULL -- JSON, with its token or private key encrypted
);
CREATE TABLE sandbox_history (
    sandbox_id TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    revision TEXT NOT NULL, -- JSON
    PRIMARY KEY (sandbox_id, number)
);
INSERT INTO "sandbox_history" VALUES('hx6yzem4cgnk',0,'{"number":0,"at":"2027-01-04T17:25:45.054Z","tick":23478129,"status":{"state":"not_started","operation":null,"failure":null},"cause":"created","archived":false,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}');
INSERT INTO "sandbox_history" VALUES('1tnvkcqspfj5',0,'{"number":0,"at":"2027-01-04T17:25:45.106Z","tick":23478181,"status":{"state":"not_started","operation":null,"failure":null},"cause":"created","archived":false,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}');
INSERT INTO "sandbox_history" VALUES('hx6yzem4cgnk',1,'{"number":1,"at":"2027-01-04T17:25:45.196Z","tick":23478271,"status":{"state":"starting","operation":null,"failure":null},"cause":"command","archived":false,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}');
INSERT INTO "sandbox_history" VALUES('hx6yzem4cgnk',2,'{"number":2,"at":"2027-01-04T17:25:45.441Z","tick":23478516,"status":{"state":"running","operation":null,"failure":null},"cause":"command","archived":false,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}');
INSERT INTO "sandbox_history" VALUES('gws6n87rhdcw',0,'{"number":0,"at":"2027-01-04T17:25:46.562Z","tick":23479636,"status":{"state":"not_started","operation":null,"failure":null},"cause":"created","archived":false,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}');
INSERT INTO "sandbox_history" VALUES('gws6n87rhdcw',1,'{"number":1,"at":"2027-01-04T17:25:46.564Z","tick":23479639,"status":{"state":"starting","operation":null,"failure":null},"cause":"request","archived":false,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}');
INSERT INTO "sandbox_history" VALUES('gws6n87rhdcw',2,'{"number":2,"at":"2027-01-04T17:25:46.578Z","tick":23479653,"status":{"state":"running","operation":null,"failure":null},"cause":"request","archived":false,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}');
INSERT INTO "sandbox_history" VALUES('gws6n87rhdcw',3,'{"number":3,"at":"2027-01-04T17:25:46.58Z","tick":23479654,"status":{"state":"running","operation":"stopping","failure":null},"cause":"request","archived":false,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}');
INSERT INTO "sandbox_history" VALUES('gws6n87rhdcw',4,'{"number":4,"at":"2027-01-04T17:25:46.671Z","tick":23479746,"status":{"state":"off","operation":null,"failure":null},"cause":"request","archived":false,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}');
INSERT INTO "sandbox_history" VALUES('2xtyjt917713',0,'{"number":0,"at":"2027-01-04T17:25:46.681Z","tick":23479756,"status":{"state":"not_started","operation":null,"failure":null},"cause":"created","archived":false,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}');
INSERT INTO "sandbox_history" VALUES('2xtyjt917713',1,'{"number":1,"at":"2027-01-04T17:25:46.695Z","tick":23479770,"status":{"state":"starting","operation":null,"failure":null},"cause":"request","archived":false,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}');
INSERT INTO "sandbox_history" VALUES('2xtyjt917713',2,'{"number":2,"at":"2027-01-04T17:25:46.88Z","tick":23479955,"status":{"state":"running","operation":null,"failure":null},"cause":"request","archived":false,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}');
INSERT INTO "sandbox_history" VALUES('hx6yzem4cgnk',3,'{"number":3,"at":"2027-01-04T17:25:47.227Z","tick":23480302,"status":{"state":"pausing","operation":null,"failure":null},"cause":"request","archived":false,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}');
INSERT INTO "sandbox_history" VALUES('hx6yzem4cgnk',4,'{"number":4,"at":"2027-01-04T17:25:47.241Z","tick":23480316,"status":{"state":"paused","operation":null,"failure":null},"cause":"request","archived":false,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}');
INSERT INTO "sandbox_history" VALUES('hx6yzem4cgnk',5,'{"number":5,"at":"2027-01-04T17:25:47.245Z","tick":23480320,"status":{"state":"paused","operation":"archiving","failure":null},"cause":"request","archived":false,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}');
INSERT INTO "sandbox_history" VALUES('hx6yzem4cgnk',6,'{"number":6,"at":"2027-01-04T17:25:47.301Z","tick":23480376,"status":{"state":"off","operation":"archiving","failure":null},"cause":"request","archived":true,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}');
INSERT INTO "sandbox_history" VALUES('hx6yzem4cgnk',7,'{"number":7,"at":"2027-01-04T17:25:47.363Z","tick":23480437,"status":{"state":"off","operation":null,"failure":null},"cause":"request","archived":true,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}');
INSERT INTO "sandbox_history" VALUES('2xtyjt917713',3,'{"number":3,"at":"2027-01-04T17:25:48.105Z","tick":23481180,"status":{"state":"off","operation":null,"failure":null},"cause":"purge","archived":false,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}');
CREATE TABLE sandboxes (
    id TEXT PRIMARY KEY,
    owner_id TEXT NOT NULL REFERENCES owners (id),
    machine TEXT NOT NULL,
    generation BIGINT NOT NULL, -- counts its containers
    state TEXT NOT NULL,
    needs_owner BIGINT NOT NULL, -- 1 if it has a container, a transition or an idle clock
    active_at BIGINT NOT NULL, -- when the idle clocks started
    latest TEXT NOT NULL, -- JSON: its last revision
    storage TEXT NOT NULL, -- JSON
    spec TEXT NOT NULL -- JSON
);
INSERT INTO "sandboxes" VALUES('hx6yzem4cgnk','ghe80kxkb3nv','local',1,'off',0,1799083547227,'{"number":7,"at":"2027-01-04T17:25:47.363Z","tick":23480437,"status":{"state":"off","operation":null,"failure":null},"cause":"request","archived":true,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}','{"files":"archive","archive":{"id":"tw70s23awp2a","created_at":"2027-01-04T17:25:47.299Z","zip_bytes":6449,"entries":26,"bytes":1823,"left_out":[],"skipped":[],"install":null,"lost":[]},"installs_due":[]}','{"image":null,"limits":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"env":{},"setup":null,"install":null,"services":[{"name":"dev","command":"python -u -m http.server 8080","port":8080,"program":null,"enabled":true}],"keep":[],"pause_after":null,"on_out_of_memory":"fail","stays_awake":false,"retention":"archive","quota":"projects","fittings":{"shelf":null,"layers":[],"data_of":null,"nests":false,"read_only":false,"keeps_layer":false},"lifetime":null,"outbound":{"allow":[],"deny":[]},"visitors":{"reach_any_port":false,"wake_it":false},"template":null}');
INSERT INTO "sandboxes" VALUES('1tnvkcqspfj5','ghe80kxkb3nv','local',0,'not_started',0,1799083545106,'{"number":0,"at":"2027-01-04T17:25:45.106Z","tick":23478181,"status":{"state":"not_started","operation":null,"failure":null},"cause":"created","archived":false,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}','{"files":"empty","archive":null,"installs_due":[]}','{"image":null,"limits":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"env":{"PASSWORD":"fade8066fbe86b016acf84cd6940dfc92c64f284fb932f9eb04b2614e15683677b9a95a67b20e44dc63c5aaac59a55"},"setup":null,"install":null,"services":[],"keep":[],"pause_after":null,"on_out_of_memory":"fail","stays_awake":false,"retention":"archive","quota":"projects","fittings":{"shelf":null,"layers":[],"data_of":null,"nests":false,"read_only":false,"keeps_layer":false},"lifetime":null,"outbound":{"allow":[],"deny":[]},"visitors":{"reach_any_port":false,"wake_it":false},"template":null}');
INSERT INTO "sandboxes" VALUES('gws6n87rhdcw','ghe80kxkb3nv','local',1,'off',1,1799083546580,'{"number":4,"at":"2027-01-04T17:25:46.671Z","tick":23479746,"status":{"state":"off","operation":null,"failure":null},"cause":"request","archived":false,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}','{"files":"volume","archive":null,"installs_due":[]}','{"image":null,"limits":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"env":{},"setup":null,"install":"true","services":[],"keep":[],"pause_after":null,"on_out_of_memory":"fail","stays_awake":false,"retention":"keep","quota":"jobs","fittings":{"shelf":null,"layers":[],"data_of":null,"nests":false,"read_only":false,"keeps_layer":false},"lifetime":null,"outbound":{"allow":[],"deny":[]},"visitors":{"reach_any_port":false,"wake_it":false},"template":null}');
INSERT INTO "sandboxes" VALUES('2xtyjt917713','ghe80kxkb3nv','local',1,'off',1,1799083546993,'{"number":3,"at":"2027-01-04T17:25:48.105Z","tick":23481180,"status":{"state":"off","operation":null,"failure":null},"cause":"purge","archived":false,"size":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"warnings":[]}','{"files":"volume","archive":null,"installs_due":[]}','{"image":{"id":"33fa540920760c529bd1830998b1bacee8124df692f7f23235135a0205aa0144","source":"default"},"limits":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"env":{"DATA_DIR":"7291a3382a155c64c695ec305e9636d3f53c7db575978b052d111e46d18b2b61af71ebcf4a59591e18388fd4fd","HOST":"282448bfacd60694d0b4477044b72865959581f948e8460a02e5f6c2a30d08e63d8111a7f3643bb733cb02bbf03938","NODE_ENV":"56d6d9914f449976be3f611ff80bc94c2aa9cb0be3da304a0a998b8e72f999fed14b3d7f2a2dd53c71f71961e9d97c4bd522","PORT":"5e6afd39e45dab2d49fc105a5dad97aac3236ac6f0f549b705708e423a1275faae03ae4ac0175d4a42157528","PYTHONUNBUFFERED":"fd53f46b8fbba9563ce9e96c678383c2f6afc48b374576e760bd851f9d922013c72ef42c41643fe0ad"},"setup":null,"install":null,"services":[{"name":"app","command":"/bin/bash -c exec nginx -e stderr -c /srv/nginx.conf","port":8080,"program":{"arguments":["/bin/bash","-c","exec nginx -e stderr -c /srv/nginx.conf"],"folder":"/workspace","user":"1000:1000"},"enabled":true}],"keep":[],"pause_after":null,"on_out_of_memory":"kill_process","stays_awake":false,"retention":"keep","quota":"apps","fittings":{"shelf":"rfm70fpv661h","layers":["5ede6925e777dcf2ebc9d052748a22bd7253e0be9e1e3df271dc90f2cf67b414"],"data_of":"gws6n87rhdcw","nests":false,"read_only":false,"keeps_layer":false},"lifetime":null,"outbound":{"allow":[],"deny":[]},"visitors":{"reach_any_port":false,"wake_it":false},"template":null}');
CREATE TABLE shares (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    port BIGINT NOT NULL,
    is_public BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT
);
INSERT INTO "shares" VALUES('p81s3k35s1mg','x5wetj2jrsza',8080,0,1799083547150,1799688347150);
CREATE TABLE templates (
    id TEXT PRIMARY KEY,
    owner_id TEXT NOT NULL REFERENCES owners (id),
    name TEXT,
    project_id TEXT, -- what it is a snapshot of, which it outlives
    volume_id TEXT, -- the copy of that project's volume
    spec TEXT NOT NULL, -- JSON
    created_at BIGINT NOT NULL,
    UNIQUE (owner_id, name)
);
INSERT INTO "templates" VALUES('pj8fe8by3444','ghe80kxkb3nv','base','x5wetj2jrsza','7y3fz4fkk7f0','{"image":null,"limits":{"memory_mb":2048,"cpus":2.0,"disk_mb":10240},"env":{},"setup":null,"install":null,"services":[{"name":"dev","command":"python -u -m http.server 8080","port":8080,"program":null,"enabled":true}],"keep":[],"pause_after":null,"on_out_of_memory":"fail","stays_awake":false,"retention":"archive","quota":"projects","fittings":{"shelf":null,"layers":[],"data_of":null,"nests":false,"read_only":false,"keeps_layer":false},"lifetime":null,"outbound":{"allow":[],"deny":[]},"visitors":{"reach_any_port":false,"wake_it":false},"template":null}',1799083547113);
CREATE TABLE tokens (
    sandbox_id TEXT NOT NULL,
    spent_at BIGINT NOT NULL,
    model TEXT NOT NULL,
    input BIGINT NOT NULL,
    cached BIGINT NOT NULL,
    output BIGINT NOT NULL
);
INSERT INTO "tokens" VALUES('hx6yzem4cgnk',1799083545817,'anthropic/scripted',100,40,7);
CREATE TABLE turn_images (
    project_id TEXT NOT NULL,
    turn BIGINT NOT NULL,
    position BIGINT NOT NULL,
    media_type TEXT NOT NULL,
    base64 TEXT NOT NULL,
    PRIMARY KEY (project_id, turn, position),
    FOREIGN KEY (project_id, turn) REFERENCES turns (project_id, number) ON DELETE CASCADE
);
CREATE TABLE turn_steps (
    project_id TEXT NOT NULL,
    turn BIGINT NOT NULL,
    position BIGINT NOT NULL,
    step TEXT NOT NULL, -- JSON
    PRIMARY KEY (project_id, turn, position),
    FOREIGN KEY (project_id, turn) REFERENCES turns (project_id, number) ON DELETE CASCADE
);
INSERT INTO "turn_steps" VALUES('x5wetj2jrsza',1,0,'{"text":"Tea, then.","calls":[]}');
CREATE TABLE turns (
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    is_running BIGINT NOT NULL,
    status TEXT NOT NULL, -- JSON
    PRIMARY KEY (project_id, number)
);
INSERT INTO "turns" VALUES('x5wetj2jrsza',1,0,'{"number":1,"created_at":"2027-01-04T17:25:45.763Z","text":"What to sell?","images":0,"model":"anthropic/scripted","state":"done","activity":null,"failure":null,"secrets":[],"tokens":{"input":100,"cached":40,"output":7},"before":"v2b5c4xbbv3y","after":"v2b5c4xbbv3y"}');
CREATE TABLE versions (
    sandbox_id TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
    id TEXT NOT NULL,
    number BIGINT NOT NULL, -- in the order in which they were saved
    parent_id TEXT,
    is_current BIGINT NOT NULL,
    saved TEXT NOT NULL, -- JSON
    PRIMARY KEY (sandbox_id, id)
);
INSERT INTO "versions" VALUES('hx6yzem4cgnk','v2b5c4xbbv3y',1,NULL,1,'{"version":{"id":"v2b5c4xbbv3y","kind":"manual","label":"first","created_at":"2027-01-04T17:25:45.502Z","parent":null,"current":true,"files":3,"changed":3,"too_large":[]},"tree":"90dbd56c8aaf629dcc3ae9bd0e49717ad0227dd0"}');
CREATE TABLE volume_copies (
    id TEXT PRIMARY KEY
);
INSERT INTO "volume_copies" VALUES('7y3fz4fkk7f0');
CREATE UNIQUE INDEX open_intervals ON intervals (sandbox_id) WHERE is_open = 1;
CREATE INDEX shares_by_project ON shares (project_id);
CREATE INDEX ledger_subjects_by_project ON ledger_subjects (project_id);
CREATE UNIQUE INDEX running_turns ON turns (project_id) WHERE is_running = 1;
CREATE INDEX tokens_by_sandbox ON tokens (sandbox_id, spent_at);
COMMIT;
