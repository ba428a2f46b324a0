//! Secrets that their places tell, and what only stands in such a place.

use super::*;

/// Each has a secret at `§`.
pub(super) const FORMS: &[&str] = &[
    "password: §",
    r#"config.yml:3:  db_password: "§" # rotated"#,
    r#""access_token": "§","#,
    r#"{"a":1,"clientSecret":"§","b":2}"#,
    r#"{\"api_key\": \"§\"}"#,
    "{'password': b'§'}",
    "{ user: 'app', pass: § }",
    r#"db_password = "§""#,
    "aws_session_token = §",
    "DB_PASS=§",
    "+export STRIPE_KEY='§'",
    "tool --password=§ run",
    "tool --token § run",
    "java -Dspring.datasource.password=§ -jar a.jar",
    "curl -u dev:§ https://host",
    "curl -sSu 'dev:§' https://host",
    "tool --user=dev:§ run",
    "mysql -uroot -p§ shop",
    "docker login -u dev -p § registry",
    "redis-cli -a § ping",
    "sshpass -p § ssh host",
    "git clone https://§@host/a.git",
    "https://§:x-oauth-basic@host",
    "app:§@tcp(db:3306)/shop",
    "AccountName=a;AccountKey=§;EndpointSuffix=core.windows.net",
    "DSN=shop;UID=app;PWD=§;",
    "jdbc:sqlserver://db;user=app;password=§;encrypt=true",
    r#"{"API key": "§"}"#,
    "Server=db;Password=§;User Id=app",
    "https://host/a.zip?sv=2022&sig=§&se=1",
    "GET /a?key=§&b=1",
    "<password>§</password>",
    r#"<add key="ApiKey" value="§"/>"#,
    r#"{"name": "DB_PASSWORD", "value": "§"}"#,
    "const apiKey: string = '§';",
    r#"const API_KEY: &str = "§";"#,
    r#"var token string = "§""#,
    r#"apiKey := []byte("§")"#,
    "'secret' => '§',",
    "define('DB_PASSWORD', '§');",
    r#"config["auth_token"] = "§""#,
    r#"client.setPassword("§");"#,
    "process.env.API_TOKEN || '§'",
    "POSTGRES_PASSWORD: ${DB_PASSWORD:-§}",
    "ENV API_TOKEN §",
    "//registry.npmjs.org/:_authToken=§",
    "machine host login dev password §",
    "CREATE USER app IDENTIFIED BY '§';",
    "ALTER ROLE app PASSWORD '§';",
    "level=info token=§ msg=done",
    "Your API key is §.",
    "| client_secret | § |",
    "Set-Cookie: theme=dark; sessionid=§; Path=/",
    "    client-key-data: §",
    "- name: DB_PASSWORD\n  value: §\n",
    "password: >-\n  §\n",
    "const apiKey =\n  '§';\n",
    "<key>Password</key>\n<string>§</string>\n",
];

#[test]
fn a_random_value_beside_a_secrets_name_is_hidden_in_any_syntax() {
    let hex = made_up("0a1b2c3d4e5f6789", 32, 3);
    let uuid = [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-");
    for value in randoms(20, 20).chain(randoms(200, 1)).chain([hex, uuid]) {
        for form in FORMS {
            let (text, hidden) = (form.replace('§', &value), form.replace('§', MASK));
            assert_eq!(redact(&text), hidden);
            assert_eq!(redact(&text.replace('\n', "\r\n")), hidden.replace('\n', "\r\n"));
            assert_eq!(streamed(&Redactor::default(), &text, 3), hidden);
        }
    }
}

#[test]
fn no_start_of_such_a_value_shows_while_it_is_being_printed() {
    let stream = Stream::new(Redactor::default(), 1000);
    for value in randoms(24, 5) {
        for form in FORMS {
            let text = form.replace('§', &value);
            for end in 1..=text.len() {
                let live = stream.live(&text[..end], &mut end.clone());
                // Only what follows a Go program's password tells it.
                assert!(!live.contains(&value[..8]) || form.contains("@tcp"), "{live}");
            }
        }
    }
}

#[test]
fn a_password_with_symbols_is_hidden_whole() {
    for value in ["k#9Zq!x2@Lm$7w", "Summer2024!", "x7%Kq(2,Lp;q^9", "q8/Zk+3Lx9Tb0w=="] {
        for form in ["password: §", "DB_PASS=§ make", "{\"password\": \"§\"}", "--password '§' -v"]
        {
            assert_eq!(redact(&form.replace('§', value)), form.replace('§', MASK));
        }
    }
}

#[test]
fn words_identifiers_expressions_and_placeholders_are_unchanged() {
    let id = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
    let random = randoms(32, 1).collect::<String>();
    let lines = [
        "authorization: req.headers.authorization",
        "'x-api-key': process.env.ANTHROPIC_API_KEY",
        "Authorization: Bearer test-token",
        "{ Authorization: `Bearer ${session.accessToken}` }",
        "authorization: authorizationHeaderValue",
        "postgres://postgres:postgres@localhost amqp://guest:guest@mq http://user:pass@host",
        "postgres://{user}:{password}@db mysql://%s:%s@db x://<user>:<password>@host",
        "password = request.form['password']",
        "token = base64.b64encode(raw).decode()",
        "secret = sha256Hash(a1,b2);",
        "password: base64Password,",
        "type Token = OAuth2Token;",
        "apiKey = readEnv('AZURE_OPENAI_API_KEY')",
        "apiKey: 'my-api-key', token: 'YOUR_API_KEY', secret: 'xxxxxxxxxxxxxxxx'",
        "password: ${{ secrets.DB_PASSWORD }}",
        "password: \"{{vault_db_password}}\" token: \"<token>\" secret: \"%(secret)s\"",
        "TOKEN = r'[A-Za-z0-9_]{16,}'",
        "e.password=t=>(t.a=1,n(t));e.token=r.b||0",
        "};We.readToken=function(e){if(isIdentifierStart(e,this.options.ecmaVersion>=6",
        "in one pass: `d===t?a:b`, SubjectFromWebIdentityToken: §",
        "pub const SET_PW: u32 = 1109422304; max_tokens: 100000000",
        "private_key: ./certs/server-2024.pem",
        "token_url: https://login.example.test/oauth2/v2.0/token",
        "--- PASS: TestX509v3ECDSA (0.01s)",
        "docker run -u 1000:1000 -p 8080:80 app; date -u +%H:%M:%S; mysql -p shop",
        "rsync -u host:/srv/app2 .; git push -u origin main:main",
        "\"express-jwt-v6\": \"npm:express-jwt@^6.1.2\",",
        "\"js-tokens\": \"sha512-§\", \"auth.js\": \"§\"",
        "public_key: §, NextToken: §, secret_name: §, cache-key: §",
        "key: ¶",
        "DB_PASSWORD=",
        "BUILD_ID=§",
        "Password:",
        "¶",
        "password:",
        "  checksum: §",
    ];
    let text = lines.join("\n").replace('§', &random).replace('¶', id);
    assert_eq!(Vec::from_iter(redact(&text).lines()), Vec::from_iter(text.lines()));
}

#[test]
fn name_that_two_shapes_share_is_tried_as_both() {
    let value = made_up(ALNUM, 20, 0);
    assert_eq!(redact(&format!("S3_ACCESS_KEY={value}")), format!("S3_ACCESS_KEY={MASK}"));
}

#[test]
fn what_stands_in_a_passwords_place_is_hidden() {
    let value = made_up(ALNUM, 20, 0);
    let forms = [
        "postgres://app:§@db:5432/app",
        "redis://:§@cache",
        "(https://bob@example.test:§@git.example.test/a.git)",
        "Authorization: Bearer §",
        "> authorization: basic §",
        "curl -H 'Proxy-Authorization: Token §' x",
        r#"{"Authorization": "Bearer §", "Accept": "*/*"}"#,
        r#"{\"authorization\":\"Bearer §\"}"#,
        "HTTP_AUTHORIZATION=Bearer §",
        "Authorization: §",
        "X-Api-Key: §",
        "Authorization: OAuth §",
        "Authorization: SSWS §",
        "Authorization: Bearer\t§",
        "Authorization: Bearer \"§\"",
        r"https:\/\/me:§@host",
        "NEW_TOKEN=§",
        "declare -x DB_PASSWORD=\"§\"",
        "PRIVATE-TOKEN: §",
        "tool --api-key § run",
        "GET https://example.test/v1?page=2&access_token=§&x=1",
    ];
    for form in forms {
        assert_eq!(redact(&form.replace('§', &value)), form.replace('§', MASK));
    }
    for (scheme, rest) in [
        ("", "hunter2x9Kq"),
        ("Token ", "token=\"abcdefgh\""),
        ("Digest ", "username=\"a\", response=\"6629\""),
        ("AWS4-HMAC-SHA256 ", "Credential=a/b, Signature=5d67"),
    ] {
        assert_eq!(
            redact(&format!("Authorization: {scheme}{rest}\nAccept: */*")),
            format!("Authorization: {scheme}{MASK}\nAccept: */*")
        );
    }
    for password in ["12#345abc", "x", "a@b", "a/b+c", "p#w?d", "83920174", "$ecret9", "pässwörd"]
    {
        assert_eq!(
            redact(&format!("amqp://u:{password}@host/v")),
            format!("amqp://u:{MASK}@host/v")
        );
    }
    let aws = format!("aws_secret_access_key = {value}/+{}", &value[..18]);
    assert_eq!(redact(&aws), format!("aws_secret_access_key = {MASK}"));
}

#[test]
fn ordinary_output_is_unchanged() {
    let image = format!("data:image/png;base64,{}", made_up("AKIAeyJSG+/AIza0hfxox", 20_000, 0));
    let lines = [
        "commit 4b825dc642cb6eb9a060e54bf8d69288fbee4904 (HEAD -> main)",
        "id 123e4567-e89b-12d3-a456-426614174000",
        "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
        "integrity sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg==",
        "password: required",
        "Authorization: required; see the authorization documentation",
        "Missing Authorization header. Authorization: Bearer <token>",
        "curl -H \"Authorization: Bearer $GITHUB_TOKEN\" -H \"X-Api-Key: ${KEY}\"",
        "headers = {'Authorization': f'Bearer {token}'}; authorization = request.headers.get(name)",
        "Authorization: Bearer undefined",
        "Authorization: Missing credentials for this request",
        "feature/fix-authorization 4b825dc642cb6eb9a060e54bf8d69288fbee4904",
        "refresh-access-token  123e4567-e89b-12d3-a456-426614174000",
        "self.authorization = oauth2_client.authorization; const authorization = base64Credentials;",
        "{authorization: base64Credentials, x}",
        "authorization  oauth2_provider.py",
        "git+ssh://git@example.test:acme/widgets.git@v1.2.0",
        "API_KEY=your-key-goes-here SECRET_KEY=getSecret2Value(name) A_TOKEN=$OTHER_TOKEN",
        "error: expected BEGIN PRIVATE KEY header",
        "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
        "http://localhost:3000/@vite/client and http://[::1]:80/@fs and https://example.test:8443?to=a@b",
        "postgres://app:${PASSWORD}@db and postgres://app:***@db and ssh://git@example.test:22/a.git",
        "docker://alpine:3.20@sha256:0123456789abcdef",
        "task-runner-with-a-very-long-name-2024 sk-learn-compatible-estimators-and-pipelines",
        "npm_config_registry npm_package_dependencies_something_quite_long hf_hub_download",
        "ASIA PACIFIC, ASIAPACIFICREGIONALHEADQUARTERS, ghp_short, xoxo-love-and-kisses-to-all",
        "eyJ2ZXJzaW9uIjozLCJzb3VyY2VzIjpbImEudHMiXSwibmFtZXMiOltdfQ==",
        "ssh-keygen --public-key id.pub; cache-key: linux-x64-0123456789abcdef",
        "-----BEGIN CERTIFICATE-----",
        &made_up(ALNUM, 64, 0),
        &image,
    ];
    let text = lines.join("\n");
    assert_eq!(redact(&text).lines().collect::<Vec<_>>(), lines);
}

#[test]
fn the_end_of_one_line_tells_nothing_about_the_next() {
    let value = made_up(ALNUM, 48, 0);
    for line in [format!("BEGIN RSA PRIVATE KEY {value}"), format!("ask-{value}")] {
        for above in ["-----\n", "-- \n\n", "100%\n", "a\\\n"] {
            assert_eq!(redact(&format!("{above}{line}")), format!("{above}{}", redact(&line)));
        }
    }
}
