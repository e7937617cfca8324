CREATE TABLE ledger_format (version INTEGER NOT NULL); INSERT INTO ledger_format VALUES (0);

  CREATE TABLE activity_counts (
    period TEXT NOT NULL, bucket BIGINT NOT NULL, metric TEXT NOT NULL, count BIGINT NOT NULL,
    PRIMARY KEY (period, bucket, metric)
  );
  CREATE TABLE activity_hours (start_at BIGINT PRIMARY KEY, first_id BIGINT NOT NULL, last_id BIGINT NOT NULL);
  CREATE TABLE activity_folded (id BIGINT NOT NULL);
  INSERT INTO activity_folded VALUES (0);
  CREATE TABLE console_sessions (hash TEXT PRIMARY KEY, claims TEXT, expires_at BIGINT NOT NULL);
  CREATE TABLE console_links (hash TEXT PRIMARY KEY, expires_at BIGINT NOT NULL);

  CREATE TABLE api_keys (
    id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, principal TEXT NOT NULL,
    roles TEXT NOT NULL, scopes TEXT NOT NULL, claims TEXT NOT NULL,
    created_by TEXT NOT NULL, created_at BIGINT NOT NULL, expires_at BIGINT, revoked_at BIGINT
  );
  CREATE INDEX api_keys_by_principal ON api_keys (principal);

  CREATE TABLE approvals (
    id TEXT PRIMARY KEY, call_digest TEXT NOT NULL, identity TEXT, client_key TEXT, realm TEXT NOT NULL,
    caller TEXT NOT NULL, caller_json TEXT NOT NULL, toolbox TEXT NOT NULL, version INTEGER, name TEXT NOT NULL,
    server TEXT NOT NULL, deployment TEXT NOT NULL, tool TEXT NOT NULL, contract TEXT NOT NULL,
    arguments TEXT NOT NULL, arguments_digest TEXT NOT NULL, headers TEXT, why TEXT NOT NULL, note TEXT, repeat_of TEXT,
    prompt_token TEXT NOT NULL, needed INTEGER NOT NULL, state TEXT NOT NULL, votes TEXT NOT NULL,
    decided_by TEXT, reason TEXT, operation_id TEXT, created_at BIGINT NOT NULL, expires_at BIGINT NOT NULL
  );
  CREATE INDEX approvals_by_call ON approvals (call_digest, expires_at);
  CREATE INDEX approvals_by_identity ON approvals (identity, expires_at);
  CREATE INDEX approvals_pending ON approvals (caller, expires_at) WHERE state = 'pending';
  CREATE INDEX approvals_by_expiry ON approvals (expires_at);

  CREATE TABLE audit (
    id {serial}, chain TEXT NOT NULL, seq BIGINT NOT NULL, hash TEXT NOT NULL,
    at BIGINT NOT NULL, kind TEXT NOT NULL, caller TEXT, toolbox TEXT, version INTEGER,
    server TEXT, deployment TEXT, tool TEXT, contract TEXT, arguments TEXT, arguments_digest TEXT,
    step TEXT, code TEXT, outcome TEXT NOT NULL, operation_id TEXT, approval_id TEXT, micros BIGINT, details TEXT
  );
  CREATE INDEX audit_by_caller ON audit (caller, id);
  CREATE INDEX audit_by_tool ON audit (tool, id);
  CREATE INDEX audit_by_code ON audit (code, id) WHERE code IS NOT NULL;
  CREATE TABLE audit_chains (
    chain TEXT PRIMARY KEY, seq BIGINT NOT NULL, hash TEXT NOT NULL,
    pruned_seq BIGINT NOT NULL DEFAULT 0, pruned_hash TEXT NOT NULL DEFAULT ''
  );

  CREATE TABLE limit_totals (bucket TEXT PRIMARY KEY, total TEXT NOT NULL);
  CREATE TABLE limit_charges (
    id {serial}, bucket TEXT NOT NULL, kind TEXT NOT NULL, amount TEXT NOT NULL, holder TEXT NOT NULL,
    lapses_at BIGINT NOT NULL
  );
  CREATE INDEX limit_charges_by_bucket ON limit_charges (bucket, lapses_at);
  CREATE INDEX limit_charges_by_holder ON limit_charges (holder);

  CREATE TABLE operations (
    seq {serial}, id TEXT NOT NULL UNIQUE, identity TEXT UNIQUE, key_kind TEXT NOT NULL, realm TEXT NOT NULL,
    caller TEXT NOT NULL, toolbox TEXT NOT NULL, version INTEGER,
    server TEXT NOT NULL, deployment TEXT NOT NULL, tool TEXT NOT NULL, contract TEXT NOT NULL, replay TEXT NOT NULL,
    arguments TEXT NOT NULL, arguments_digest TEXT NOT NULL, call_digest TEXT NOT NULL,
    context TEXT, injected_key TEXT, approval_id TEXT,
    holds INTEGER NOT NULL, state TEXT NOT NULL DEFAULT 'running', owner TEXT NOT NULL, lease_until BIGINT,
    dispatches INTEGER NOT NULL DEFAULT 1, request_state TEXT, answer TEXT, delivered INTEGER NOT NULL DEFAULT 0,
    settled_by TEXT, reason TEXT, created_at BIGINT NOT NULL, updated_at BIGINT NOT NULL
  );
  CREATE INDEX operations_unsettled ON operations (caller, tool, lease_until) WHERE lease_until IS NOT NULL;
  CREATE INDEX operations_by_caller ON operations (caller, tool, seq);

  CREATE TABLE outbox (
    id TEXT PRIMARY KEY, target TEXT NOT NULL, event TEXT NOT NULL, subject TEXT NOT NULL,
    attempts INTEGER NOT NULL, created_at BIGINT NOT NULL, due_at BIGINT NOT NULL
  );

  CREATE TABLE secrets (name TEXT PRIMARY KEY, sealed TEXT NOT NULL, leased_until BIGINT, expires_at BIGINT);

  CREATE TABLE toolbox_versions (
    toolbox TEXT NOT NULL, version INTEGER NOT NULL, digest TEXT NOT NULL, snapshot TEXT NOT NULL,
    published_by TEXT NOT NULL, published_at BIGINT NOT NULL, PRIMARY KEY (toolbox, version)
  );
  CREATE TABLE toolbox_heads (toolbox TEXT PRIMARY KEY, latest INTEGER NOT NULL, promoted INTEGER);
  CREATE TABLE toolbox_moves (
    seq {serial}, toolbox TEXT NOT NULL, action TEXT NOT NULL, version INTEGER NOT NULL, previous INTEGER NOT NULL,
    checks TEXT NOT NULL, override TEXT, moved_by TEXT NOT NULL, moved_at BIGINT NOT NULL
  );
  CREATE TABLE toolbox_evidence (
    toolbox TEXT NOT NULL, version INTEGER NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL,
    run_by TEXT NOT NULL, run_at BIGINT NOT NULL, PRIMARY KEY (toolbox, version, kind)
  );

  CREATE TABLE workflow_states (
    subject TEXT PRIMARY KEY, state TEXT, lapses_at BIGINT, holder TEXT, next_state TEXT, next_lasts_ms BIGINT
  );
  CREATE INDEX workflow_states_held ON workflow_states (holder) WHERE holder IS NOT NULL;
  CREATE INDEX workflow_states_lapsing ON workflow_states (lapses_at) WHERE lapses_at IS NOT NULL;
-- Rows
DELETE FROM ledger_format;
INSERT INTO ledger_format (version) VALUES
  (1);
DELETE FROM activity_counts;
INSERT INTO activity_counts (period, bucket, metric, count) VALUES
  ('hour', 7258118400000, 'calls:passed', 6),
  ('hour', 7258118400000, 'time:65', 1),
  ('hour', 7258118400000, 'time:50', 1),
  ('hour', 7258118400000, 'time:69', 3),
  ('hour', 7258118400000, 'calls:held', 1),
  ('day', 7258118400000, 'calls:passed', 6),
  ('day', 7258118400000, 'time:65', 1),
  ('day', 7258118400000, 'time:50', 1),
  ('day', 7258118400000, 'time:69', 3),
  ('day', 7258118400000, 'calls:held', 1),
  ('week', 7258118400000, 'calls:passed', 6),
  ('week', 7258118400000, 'time:65', 1),
  ('week', 7258118400000, 'time:50', 1),
  ('week', 7258118400000, 'time:69', 3),
  ('week', 7258118400000, 'calls:held', 1),
  ('month', 7258118400000, 'calls:passed', 6),
  ('month', 7258118400000, 'time:65', 1),
  ('month', 7258118400000, 'time:50', 1),
  ('month', 7258118400000, 'time:69', 3),
  ('month', 7258118400000, 'calls:held', 1);
DELETE FROM activity_hours;
INSERT INTO activity_hours (start_at, first_id, last_id) VALUES
  (1798887600000, 1, 19),
  (7258118400000, 3, 18);
DELETE FROM activity_folded;
INSERT INTO activity_folded (id) VALUES
  (19);
DELETE FROM console_sessions;
INSERT INTO console_sessions (hash, claims, expires_at) VALUES
  ('sample', null, 11798889750513);
DELETE FROM console_links;
INSERT INTO console_links (hash, expires_at) VALUES
  ('COyLHSqtA2r2oYocw8qyrsc7ckF_LbOK3NDcZDDcbOw', 1798890050514);
DELETE FROM api_keys;
INSERT INTO api_keys (id, hash, principal, roles, scopes, claims, created_by, created_at, expires_at, revoked_at) VALUES
  ('key_0myecibrb0e6c9dd757b6', 'b28cf6d7a9ee62ef3286edb83ba6efa5f7ee545fd9479b6e8d3c802ccf22db12', 'key:ann', '["admin"]', '["orders.write"]', '{}', 'local', 1798889746439, null, null),
  ('key_0myecibred1c075a154c7', 'e936c55c266ea21053e5bba3e2fb57ea0b245da51e0ab6a554ab6ba009b72119', 'key:agent', '[]', '["orders.write"]', '{}', 'local', 1798889746442, null, null);
DELETE FROM approvals;
INSERT INTO approvals (id, call_digest, identity, client_key, realm, caller, caller_json, toolbox, version, name, server, deployment, tool, contract, arguments, arguments_digest, headers, why, note, repeat_of, prompt_token, needed, state, votes, decided_by, reason, operation_id, created_at, expires_at) VALUES
  ('ap_2kmc0arsofcc988f8fa3e', 'JT2WUK-d4FJZpM93zP_JGf', 'yhlYI9U3gapebpqvTUf38P', null, '', 'key:agent', '{"principal":"key:agent","id":"agent","roles":[],"scopes":["orders.write","orders.read"],"claims":{}}', 'default', null, 'refund', 'shop', 'default', 'refund', 'sha256:94efe6caecf46566805e7686ffdc98cb7cadf526e744f0668f456eb426cc7efd', '{"order_id":"o-2","amount":90,"customer_id":"agent"}', 'sha256:63a57fc9cb6e40663e2f473ce8672b17c00eb1a2ecc138bde235af6b38c4114c', null, 'policy', null, null, '81e22c8a-5780-4b39-83ab-41e689674beb', 1, 'pending', '[]', null, null, null, 7258118404920, 7258204804920);
DELETE FROM audit;
INSERT INTO audit (id, chain, seq, hash, at, kind, caller, toolbox, version, server, deployment, tool, contract, arguments, arguments_digest, step, code, outcome, operation_id, approval_id, micros, details) VALUES
  (1, 'ch_0myecibr6820a2f913556', 1, 'BPTKkdDq9Iri8hIREMbcBKP8j5Di2Ho-xrjORRAC574', 1798889746439, 'admin', 'local', null, null, null, null, null, null, null, null, null, null, 'key_created', null, null, null, '{"key":"key_0myecibrb0e6c9dd757b6","principal":"key:ann","roles":["admin"],"scopes":["orders.write"],"expires_at":null}'),
  (2, 'ch_0myecibr6820a2f913556', 2, 'WPhRJ1js6TIo5IgV4Rw-vrWE50DPsI8JSYNIEYCrGJw', 1798889746442, 'admin', 'local', null, null, null, null, null, null, null, null, null, null, 'key_created', null, null, null, '{"key":"key_0myecibred1c075a154c7","principal":"key:agent","roles":[],"scopes":["orders.write"],"expires_at":null}'),
  (3, 'ch_2kmc0apo7ec1a0a092d16', 1, '0sZQigumD8iaRGFljE1E0hpIO9MBfsXisvPuNt_-CH8', 7258118402168, 'admin', 'key:ann', 'readers', 1, null, null, null, null, null, null, null, null, 'published', null, null, null, '{"digest":"sha256:9cdeea5783fded68557be9a41b585f3324b3b80dc4a54ea383e5b0f12338a1cf"}'),
  (4, 'ch_2kmc0aq0c94c6aefb9b6d', 1, 'lr1xLssLdM_vLXJObh8HKTnP0cI63H_1OTdiJGyldPo', 7258118402615, 'call', 'key:ann', 'readers', 1, 'shop', 'default', 'get_order', 'sha256:abe0735e7eda937a626086d38d279f8638f67109a67626a43722238c93b47fba', '{"order_id":"o-1"}', 'sha256-text:21fbcc9a1180d3749842735ce7bfc5af1928fae94c44031deefd1dcd721d48a5', 'dispatch', null, 'succeeded', null, null, 78652, null),
  (5, 'ch_2kmc0aq0c94c6aefb9b6d', 2, 'fJsZZFgiR8ehHX_iCCAhYtewmYMuQWlK9lqn6bVWu-U', 7258118402621, 'call', 'key:ann', 'readers', 1, 'shop', 'default', 'get_order', 'sha256:abe0735e7eda937a626086d38d279f8638f67109a67626a43722238c93b47fba', '{"order_id":"o-1"}', 'sha256-text:21fbcc9a1180d3749842735ce7bfc5af1928fae94c44031deefd1dcd721d48a5', 'dispatch', null, 'succeeded', null, null, 5994, null),
  (6, 'ch_2kmc0aq0c94c6aefb9b6d', 3, 'gMFUYxXraR0xAPVKRclClK3S-dGr2Aby_l8xMnXlYWA', 7258118402625, 'admin', 'key:ann', 'readers', 1, null, null, null, null, null, null, null, null, 'tested', null, null, null, '{"passed":true,"summary":"1 passed","failures":[],"sandboxes":{},"unprobed":[],"outputs":{"get_order":"structured"},"basis":{"version":"sha256:9cdeea5783fded68557be9a41b585f3324b3b80dc4a54ea383e5b0f12338a1cf","policy":"sha256:9b02fc3264c7cfd043ba797756c33f5abe42443bb263edc4ed280e465f823681","deployments":"sha256:d79f8ccc6fd466eaa7d2036bce3e807daeb61953e2b11e98aa63a12ba70053ec","files":"sha256:815ca59ea29967c583d527a510944271a0c0ca39f6076f130f23c5ab1eba9a20"}}'),
  (7, 'ch_2kmc0aqdv888d474eda85', 1, 'iyrKlUDp4MQUA7r2yPifIdk2mI1J4_5bTmXdSliaDCk', 7258118403092, 'admin', 'key:ann', 'readers', 1, null, null, null, null, null, null, null, null, 'promoted', null, null, null, '{"previous":0,"override":null,"checks":[{"name":"servers","passed":true,"summary":"no drift","reasons":[]},{"name":"changes","passed":true,"summary":"nothing to break or review from the lock","reasons":[]},{"name":"tests","passed":true,"summary":"1 passed","reasons":[]}]}'),
  (8, 'ch_2kmc0aqqf494288d51164', 1, '6wj3-7Ksw1T8tIPktPDjyzn6rZkYNhaau3AWghsaktw', 7258118403553, 'call', 'key:agent', 'default', null, 'shop', 'default', 'get_order', 'sha256:abe0735e7eda937a626086d38d279f8638f67109a67626a43722238c93b47fba', '{"order_id":"o-1"}', 'sha256-text:21fbcc9a1180d3749842735ce7bfc5af1928fae94c44031deefd1dcd721d48a5', 'dispatch', null, 'succeeded', null, null, 143482, null),
  (9, 'ch_2kmc0ar2jb43688b0a1e4', 1, 'N6t0omU8leCf6cosmmxcRBclVDw65TrY3AlGtpDWUoM', 7258118403911, 'call', 'key:agent', 'default', null, 'shop', 'default', 'ship', 'sha256:797657c05109f1ed8537136c31e3b1dcf6c8ff627fc7d6ae0804272644080283', '{"order_id":"o-1"}', 'sha256:21fbcc9a1180d3749842735ce7bfc5af1928fae94c44031deefd1dcd721d48a5', 'dispatch', null, 'sent', 'op_2kmc0ar0k928eb5342170', null, null, null),
  (10, 'ch_2kmc0ar2jb43688b0a1e4', 2, 'AwCsjn6pkxBzJTqjQ5kvEK9yYX479Px4FAgyuRcsOHs', 7258118403989, 'outcome', 'key:agent', 'default', null, 'shop', null, 'ship', null, null, null, null, null, 'succeeded', 'op_2kmc0ar0k928eb5342170', null, 145929, null),
  (11, 'ch_2kmc0arfpedda877d6c24', 1, 'KuU7Bbf_gL6Y9kXjLLuynOgKpV_tvgCQQg-rKtTqXys', 7258118404387, 'call', 'key:agent', 'default', null, 'shop', 'default', 'refund', 'sha256:94efe6caecf46566805e7686ffdc98cb7cadf526e744f0668f456eb426cc7efd', '{"order_id":"o-1","amount":9.5,"customer_id":"agent"}', 'sha256:dd76606f5bad467b40929361d670202d38d26cad2a148ed3d6638a56725d9360', 'dispatch', null, 'sent', 'op_2kmc0ards1bcb033af463', null, null, null),
  (12, 'ch_2kmc0arfpedda877d6c24', 2, '8FrTZUwAyzz3UMYDEDwoMRQuEGxhzXmNeFdixmK4bmw', 7258118404462, 'outcome', 'key:agent', 'default', null, 'shop', null, 'refund', null, null, null, null, null, 'succeeded', 'op_2kmc0ards1bcb033af463', null, 150483, null),
  (13, 'ch_2kmc0arfpedda877d6c24', 3, 'mYrexj7XqWeLj7ZrBi8uXEh0UUkanRrwTDNOtPIX6_0', 7258118404383, 'lookup', 'key:agent', 'default', null, 'shop', 'default', 'get_order', 'sha256:abe0735e7eda937a626086d38d279f8638f67109a67626a43722238c93b47fba', null, 'sha256-text:21fbcc9a1180d3749842735ce7bfc5af1928fae94c44031deefd1dcd721d48a5', 'result', null, 'succeeded', null, null, 3082, null),
  (14, 'ch_2kmc0arsmaf49d45be90c', 1, 'ELIELU2TuPNPF_2gf0KXI6LqEzXZ35LfHp5dhklgypI', 7258118404920, 'review', 'key:agent', 'default', null, 'shop', 'default', 'refund', 'sha256:94efe6caecf46566805e7686ffdc98cb7cadf526e744f0668f456eb426cc7efd', null, null, null, null, 'requested', null, 'ap_2kmc0arsofcc988f8fa3e', null, '{"why":"policy"}'),
  (15, 'ch_2kmc0arsmaf49d45be90c', 2, 'OL6J8g7086o0yGjXGVPwHM4sFdrgddLFpKWvEfyrpeI', 7258118404852, 'lookup', 'key:agent', 'default', null, 'shop', 'default', 'get_order', 'sha256:abe0735e7eda937a626086d38d279f8638f67109a67626a43722238c93b47fba', null, 'sha256-text:5267f6fc5e8b9d634bccdf3872139a25037fce18deace6fa7dc4b77c7db6a055', 'result', null, 'succeeded', null, null, 2981, null),
  (16, 'ch_2kmc0arsmaf49d45be90c', 3, 'DsUJOiUdGBW1olmfiC-kNxdJ9rdC5yezICGu9irSKhs', 7258118404925, 'call', 'key:agent', 'default', null, 'shop', 'default', 'refund', 'sha256:94efe6caecf46566805e7686ffdc98cb7cadf526e744f0668f456eb426cc7efd', '{"order_id":"o-2","amount":90,"customer_id":"agent"}', 'sha256:63a57fc9cb6e40663e2f473ce8672b17c00eb1a2ecc138bde235af6b38c4114c', 'approval', 'APPROVAL_PENDING', 'refused', null, 'ap_2kmc0arsofcc988f8fa3e', 145660, '{"at":"pinlatch.yaml:31:21"}'),
  (17, 'ch_2kmc0as5m19b4238792d6', 1, 'xdavcrP3qstnXoaFeo_Q3JTRVhF1611yflgMZCQQwEI', 7258118405317, 'call', 'key:agent', 'default', null, 'shop', 'default', 'notify', 'sha256:14979d1dd9825ad4ff90e31b9e662087fb8dd60d2001dc1b469b64cb88e812de', '{"order_id":"o-1","text":"[masked]"}', 'sha256:c51f3601db511a9919d8270cc05644dc4b223d240ad2df2d82ac17bb90037e7f', 'dispatch', null, 'sent', 'op_2kmc0as3o107154c6bc6d', null, null, null),
  (18, 'ch_2kmc0as5m19b4238792d6', 2, 'x0OLqVXoC-r4Kf5BtLMJgtmSS-mz-J0DHhdy1M-Rd78', 7258118405401, 'outcome', 'key:agent', 'default', null, 'shop', null, 'notify', null, null, null, null, 'OUTCOME_UNKNOWN', 'unknown', 'op_2kmc0as3o107154c6bc6d', null, 147353, '{"reason":"the connection broke before the server answered"}'),
  (19, 'ch_0myecibr6820a2f913556', 3, 'iSg4nWudx4671JUyhfJCFh9CX4-U1Qx2dPwvIt5H4Dc', 1798889750513, 'admin', 'local', null, null, null, null, null, null, null, null, null, null, 'signed_in', null, null, null, null);
DELETE FROM audit_chains;
INSERT INTO audit_chains (chain, seq, hash, pruned_seq, pruned_hash) VALUES
  ('ch_0myecibr6820a2f913556', 3, 'iSg4nWudx4671JUyhfJCFh9CX4-U1Qx2dPwvIt5H4Dc', 0, ''),
  ('ch_2kmc0apo7ec1a0a092d16', 1, '0sZQigumD8iaRGFljE1E0hpIO9MBfsXisvPuNt_-CH8', 0, ''),
  ('ch_2kmc0aq0c94c6aefb9b6d', 3, 'gMFUYxXraR0xAPVKRclClK3S-dGr2Aby_l8xMnXlYWA', 0, ''),
  ('ch_2kmc0aqdv888d474eda85', 1, 'iyrKlUDp4MQUA7r2yPifIdk2mI1J4_5bTmXdSliaDCk', 0, ''),
  ('ch_2kmc0aqqf494288d51164', 1, '6wj3-7Ksw1T8tIPktPDjyzn6rZkYNhaau3AWghsaktw', 0, ''),
  ('ch_2kmc0ar2jb43688b0a1e4', 2, 'AwCsjn6pkxBzJTqjQ5kvEK9yYX479Px4FAgyuRcsOHs', 0, ''),
  ('ch_2kmc0arfpedda877d6c24', 3, 'mYrexj7XqWeLj7ZrBi8uXEh0UUkanRrwTDNOtPIX6_0', 0, ''),
  ('ch_2kmc0arsmaf49d45be90c', 3, 'DsUJOiUdGBW1olmfiC-kNxdJ9rdC5yezICGu9irSKhs', 0, ''),
  ('ch_2kmc0as5m19b4238792d6', 2, 'x0OLqVXoC-r4Kf5BtLMJgtmSS-mz-J0DHhdy1M-Rd78', 0, '');
DELETE FROM limit_totals;
INSERT INTO limit_totals (bucket, total) VALUES
  ('tnWG6bPAI3uHfVG88YdugT', '2000000000000000000'),
  ('yQ5ro_EQ5XXm0-lJd7rGwj', '1000000000000000000'),
  ('GQRfbcXhWCLZcivVzvwF3R', '9500000000000000000');
DELETE FROM limit_charges;
INSERT INTO limit_charges (id, bucket, kind, amount, holder, lapses_at) VALUES
  (1, 'tnWG6bPAI3uHfVG88YdugT', 'calls', '1000000000000000000', 'rd_2kmc0apylbf12508e75f3', 7258118462605),
  (2, 'tnWG6bPAI3uHfVG88YdugT', 'calls', '1000000000000000000', 'rd_2kmc0aq0oad7f53c477ac', 7258118462616),
  (3, 'yQ5ro_EQ5XXm0-lJd7rGwj', 'calls', '1000000000000000000', 'rd_2kmc0aqok0837bd828dee', 7258118463544),
  (4, 'GQRfbcXhWCLZcivVzvwF3R', 'spend', '9500000000000000000', 'op_2kmc0ards1bcb033af463', 7258204804454);
DELETE FROM operations;
INSERT INTO operations (seq, id, identity, key_kind, realm, caller, toolbox, version, server, deployment, tool, contract, replay, arguments, arguments_digest, call_digest, context, injected_key, approval_id, holds, state, owner, lease_until, dispatches, request_state, answer, delivered, settled_by, reason, created_at, updated_at) VALUES
  (1, 'op_2kmc0ar0k928eb5342170', 'B-ZIb3jpQePan56ens6fQv', 'client', '', 'key:agent', 'default', null, 'shop', 'default', 'ship', 'sha256:797657c05109f1ed8537136c31e3b1dcf6c8ff627fc7d6ae0804272644080283', 'key_argument:request_id', '{"order_id":"o-1"}', 'sha256:21fbcc9a1180d3749842735ce7bfc5af1928fae94c44031deefd1dcd721d48a5', '6Me_6ALv5A8GP4GM85qNdW', null, '18b92ff0-cb9c-4e37-ab6a-4bb070f57d63', null, 1, 'succeeded', 'de2d7d28-b5c1-48ce-8e0e-c777224724d3', null, 1, null, '{"result":{"resultType":"complete","content":[],"structuredContent":{"did":"ship","in":"Zoë''s €"}}}', 1, null, null, 7258118403980, 7258118403989),
  (2, 'op_2kmc0ards1bcb033af463', '7lhpahAL2Gfwk93ub7jNNo', 'business', '', 'key:agent', 'default', null, 'shop', 'default', 'refund', 'sha256:94efe6caecf46566805e7686ffdc98cb7cadf526e744f0668f456eb426cc7efd', 'never', '{"order_id":"o-1","amount":9.5,"customer_id":"agent"}', 'sha256:dd76606f5bad467b40929361d670202d38d26cad2a148ed3d6638a56725d9360', 'migFfNS5lLT1muDO5dunib', null, null, null, 1, 'succeeded', '098b8f2a-55d2-44fd-9b4b-ff7883ad5065', null, 1, null, '{"result":{"resultType":"complete","content":[],"structuredContent":{"did":"refund","in":"Zoë''s €"}}}', 1, null, null, 7258118404454, 7258118404462),
  (3, 'op_2kmc0as3o107154c6bc6d', 'WAZL-fUPtJfEXpxLe9Eu4x', 'none', '', 'key:agent', 'default', null, 'shop', 'default', 'notify', 'sha256:14979d1dd9825ad4ff90e31b9e662087fb8dd60d2001dc1b469b64cb88e812de', 'never', '{"order_id":"o-1","text":"[masked]"}', 'sha256:13732700e50b47c9741a9491ebe326a6aae12e6c9ae10be539dce4931c977058', 'ZsjSwCHYJTwLqetY81abJt', null, null, null, 0, 'unknown', '8a75f7f5-aa75-4f99-8d2e-c0a82edc477e', 0, 1, null, null, 0, null, 'the connection broke before the server answered', 7258118405387, 7258118405401);
DELETE FROM outbox;
INSERT INTO outbox (id, target, event, subject, attempts, created_at, due_at) VALUES
  ('msg_2kmc0arso5ecb8c9c91d4', 'desk', 'approval.requested', 'ap_2kmc0arsofcc988f8fa3e', 0, 7258118404920, 7258118404920);
DELETE FROM secrets;
INSERT INTO secrets (name, sealed, leased_until, expires_at) VALUES
  ('sample', 'aknQLBoi3WU-qdkjxdLU_6Re84Ka_cYYZSeuiqKjc5A1ldAEPtIoxVVhHg', null, null);
DELETE FROM toolbox_versions;
INSERT INTO toolbox_versions (toolbox, version, digest, snapshot, published_by, published_at) VALUES
  ('readers', 1, 'sha256:9cdeea5783fded68557be9a41b585f3324b3b80dc4a54ea383e5b0f12338a1cf', '{"deployments":{"shop":"default"},"tools":[{"name":"get_order","server":"shop","locked":{"digest":"sha256:abe0735e7eda937a626086d38d279f8638f67109a67626a43722238c93b47fba","definition":{"name":"get_order","description":"The shop''s get_order.","inputSchema":{"type":"object","properties":{"order_id":{"type":"string"}},"required":["order_id"]},"annotations":{"readOnlyHint":true}}}}]}', 'key:ann', 7258118402168);
DELETE FROM toolbox_heads;
INSERT INTO toolbox_heads (toolbox, latest, promoted) VALUES
  ('readers', 1, 1);
DELETE FROM toolbox_moves;
INSERT INTO toolbox_moves (seq, toolbox, action, version, previous, checks, override, moved_by, moved_at) VALUES
  (1, 'readers', 'promoted', 1, 0, '[{"name":"servers","passed":true,"summary":"no drift","reasons":[]},{"name":"changes","passed":true,"summary":"nothing to break or review from the lock","reasons":[]},{"name":"tests","passed":true,"summary":"1 passed","reasons":[]}]', null, 'key:ann', 7258118403092);
DELETE FROM toolbox_evidence;
INSERT INTO toolbox_evidence (toolbox, version, kind, body, run_by, run_at) VALUES
  ('readers', 1, 'tests', '{"passed":true,"summary":"1 passed","failures":[],"sandboxes":{},"unprobed":[],"outputs":{"get_order":"structured"},"basis":{"version":"sha256:9cdeea5783fded68557be9a41b585f3324b3b80dc4a54ea383e5b0f12338a1cf","policy":"sha256:9b02fc3264c7cfd043ba797756c33f5abe42443bb263edc4ed280e465f823681","deployments":"sha256:d79f8ccc6fd466eaa7d2036bce3e807daeb61953e2b11e98aa63a12ba70053ec","files":"sha256:815ca59ea29967c583d527a510944271a0c0ca39f6076f130f23c5ab1eba9a20"}}', 'key:ann', 7258118402625);
DELETE FROM workflow_states;
INSERT INTO workflow_states (subject, state, lapses_at, holder, next_state, next_lasts_ms) VALUES
  ('IVZYG2hpBUi0zyyuBL44eX', 'called', 7258122002620, null, 'called', 3600000),
  ('4iQCh3vh3Sivh2GPBsTMBq', 'called', 7258122003551, null, 'called', 3600000),
  ('_-rlV4q1STn4r7um_XEI4C', 'shipped', null, null, 'shipped', null);
