//! Tests of where secret values start and end, and of finding other copies of a user name.

use super::*;

/// Puts a different secret at each `§` and asserts that exactly those are masked, also when the
/// text is nested one and two levels deep in JSON strings.
#[track_caller]
fn assert_masks_all(places: &[&str]) {
    let mut wrong = Vec::new();
    for place in places {
        let parts = place.split('§').zip(0..);
        let secret = |index| if index == 0 { String::new() } else { random_from(MIXED, 24, index) };
        let mut text: String = parts.map(|(part, index)| secret(index) + part).collect();
        let mut expected = (*place).to_owned();
        for _ in 0..3 {
            let masked =
                mask(&text).replace(&marker("password"), "§").replace(&marker("credential"), "§");
            if masked != expected {
                wrong.push(masked);
            }
            (text, expected) = (quoted(&text), quoted(&expected));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_password_with_punctuation_is_masked_whole() {
    let alphabet = format!("{MIXED}!#%&()*+,-.:;=?@^_");
    for seed in 0..300 {
        let password =
            format!("{}7{}", random_from(&alphabet, 9, seed), random_from(&alphabet, 14, seed));
        for place in ["DB_PASSWORD=§\nA=1", "export DB_PASSWORD=§", "  3→DB_PASSWORD=§", "pwd: '§'"]
        {
            assert_finds("secret", place, &password);
        }
    }
    for sign in [";", ",", "&", "@x("] {
        let password = format!("{}{sign}{}", random(10), random(11));
        for place in
            ["password: §", "Pwd=§;Initial Catalog=shop", "curl -u ann:§ -s", "mysql -p§ shop"]
        {
            assert_finds("secret", place, &password);
        }
    }
    assert_finds("secret", "PGPASSWORD=§; psql", &random(20));
    assert_finds("secret", "postgres://ann:§@db/shop", &format!("a/{}", random(20)));
}

#[test]
fn a_quoted_value_runs_to_its_closing_quote() {
    assert_finds("secret", "PASSWORD=\"§\" next", &format!("{} {}", random(12), random(13)));
    assert_finds("secret", "password = '§' # it's new", &format!("ab\\'{}", random(13)));
    assert_masks_all(&[r#"password="§\"§", user="ann""#, r#"password='§"§'"#]);
}

#[test]
fn finds_values_that_are_wrapped_or_listed() {
    assert_masks_all(&[
        "     1\t- name: API_KEY\n     2\t  value: §",
        "  9→- name: API_KEY\n 10→  value: \"§\"",
        "app.yaml:4:- name: API_KEY\napp.yaml-5-  value: §",
        " - name: API_KEY\n-  value: §\n+  value: §",
        "API_KEYS=§,§",
        "API_KEYS = [\"§\", \"none\", '§']",
        "api_keys:\n  - §\n  - §\nport: 80",
        "{\"passwords\": [\n  \"§\",\n  \"§\"\n]}",
        "[\"deploy\", \"--password\", \"§\"]",
        "api_key=SecretStr(\"§\")",
        "API_KEY = (\n    \"§\"\n    \"§\"\n)",
        "api_key: >-\n  §",
        "CREATE USER ann WITH PASSWORD '§';",
        "CREATE USER ann IDENTIFIED BY '§';",
        "aws configure set aws_secret_access_key §",
        "curl -H 'x-api-key: §' -u ann:§ -s",
        "mysqldump -u root -p§ shop",
        "{\"password\": {\"value\": \"§\"}}",
        "| `API_KEY` | § |",
        "auth=(\"ann\", \"§\")",
        "HTTPBasicAuth('ann', '§')",
    ]);
}

#[test]
fn finds_wrapped_and_listed_values_in_a_tree() {
    let secret = random(20);
    for place in [
        r#"["run", "--api-key", "§"]"#,
        r#"{"password": {"value": "§"}}"#,
        r#"{"api_keys": ["§"]}"#,
    ] {
        let masked = mask_json(&place.replace('§', &secret));
        assert!(!json::write::compact(&masked).contains(&secret), "{place}");
    }
}

#[test]
fn ignores_code_labels_and_routes() {
    assert_harmless(&[
        "SECRET_KEY=b64decode(k8s_cfg),\nAPI_KEY=cfg.s3.k8s_key\nDB_PASSWORD=$(cat /run/pw2)",
        "api_key = get_secret(\"x7Kq-prod-9fZ2\")\nsecrets:\n  - k8s-s3-db2-tls1",
        "\"password\": \"Use 8 or more letters\", \"tokens\": [\"x7Kq9fZ2x7Kq9fZ2pL\"]",
        "mysql -p shop; docker run mysql -p3306:3306 http://localhost:8080/x7Kq9fZ2@1",
        &format!("Culture=neutral, PublicKeyToken={}", random_from(HEX, 16, 1)),
        "app.get(\"/home/feed\") fetch('/home/feed') <Link to=\"/home/feed\">",
        "C:\\Users\\Public\\_cache",
    ]);
    assert_finds("home-path", "sftp.get(\"/home/§/a.txt\")", "mosei");
}

#[test]
fn reads_through_markdown_escapes() {
    assert_finds("secret", "Use §.", &github_token().replace('_', "\\_"));
    assert_finds("secret", "API\\_KEY=§", &random(16));
}

#[test]
fn an_address_may_hold_an_apostrophe() {
    assert_finds("email", "to '§'", "m.o'sei@larkfield-tools.io");
    assert_finds("email", "f'§'", "mosei@larkfield-tools.io");
}

#[test]
fn a_known_user_name_is_found_where_a_user_name_is_expected() {
    let hits = scan("/home/max", &Policy::default());
    let policy = Policy::default().with_user_names(hits.iter()).unwrap();
    let places = [
        "/tmp/pytest-of-max/a",
        "/var/mail/max",
        "max@laptop:~$",
        "USER=max",
        "uid=501(max)",
        "-rw-r--r-- 1 max staff 0",
        "max\n",
    ];
    for place in places {
        assert_eq!(hits_with(place, &policy), [("home-path", "max".into())], "{place}");
    }
    assert_eq!(hits_with("max(a, b) max_tokens /src/max.py the max is /maxim", &policy), []);
}

#[test]
fn finds_settings_in_xml() {
    assert_masks_all(&[
        r#"<add key="ClearTextPassword" value="§" />"#,
        "<property name='db.password'\n          value='§'/>",
        r#"<meta-data android:name="maps.API_KEY" android:value="§"/>"#,
        r#"<entry key="db.password">§</entry>"#,
        r#"<string name="api_key" translatable="false">§</string>"#,
        "<name>fs.s3a.secret.key</name>\n  <value>§</value>",
        "<key>Password</key>\n\t<string>§</string>",
        r#"<property name="db.password"><value>§</value>"#,
        "<setting name='ApiKey' serializeAs='String'>\n  <value>§</value>",
        r#"<wsse:Password Type="PasswordText">§</wsse:Password>"#,
        "<param-name>password</param-name><param-value>§</param-value>",
        "<password><![CDATA[§]]></password>",
    ]);
    assert_harmless(&[
        r#"<add key="ClearTextPassword" value="%NUGET_PASSWORD%" />"#,
        r#"<string name="password">Enter your password</string>"#,
        &format!(
            r#"<input name="password"/>{0} <input name="csrf_token" value="{0}">"#,
            random(24)
        ),
    ]);
}

#[test]
fn finds_settings_on_a_command_line() {
    assert_masks_all(&[
        "java -Dspring.datasource.password=§ -jar a.jar",
        "msbuild /p:Password=§ app.sln",
        "New-Login -Password § -Name sa",
        "ConvertTo-SecureString '§' -AsPlainText",
        "ConvertTo-SecureString -String \"§\" -AsPlainText",
        "ConvertTo-SecureString -AsPlainText '§' -Force",
        "jarsigner -storepass § -keypass § a.jar; mariadb -p§ shop",
        "set -x API_KEY §\nrequirepass §",
        "sshpass -p § ssh build",
        "redis-cli -h cache -a § ping",
        "keytool -list -storepass §",
        "openssl pkcs12 -passin pass:§ -in a.p12",
        "gh secret set DEPLOY --body \"§\"",
        "git config --global github.token §",
        "dotnet user-secrets set \"Db:Password\" \"§\"",
        "aws configure set aws_secret_access_key §",
        "curl 'https://example.com/a|b' -u ann:§",
        "curl -X POST \\\n  -H 'Accept: */*' \\\n  --user ann:§ https://example.com",
    ]);
    assert_finds("secret", "mysql -uroot -p§ shop", &format!("-{}", random(16)));
    assert_harmless(&[
        "sshpass -p \"$PASSWORD\" ssh build; redis-cli -a $REDIS_PASSWORD; gh secret set A < key.txt",
        "openssl rsa -passin pass:changeit; the first pass: tokenize; tool -password-file a.txt",
    ]);
}

#[test]
fn the_id_of_a_session_is_no_credential() {
    let id = [8, 4, 4, 4, 12].map(|length| random_from(HEX, length, 1)).join("-");
    for value in
        [id.clone(), format!("agent:main:subagent:{id}"), "agent:main:slack:C04F2Q9ZX".into()]
    {
        let text = format!(r#"{{"childSessionKey": "{value}", "session_key": "{value}"}}"#);
        assert_harmless(&[&text]);
        assert!(json::write::compact(&mask_json(&text)).contains(&value));
    }
    assert_finds("secret", "sessionKey: §", &random(32));
    assert_finds("secret", "SESSION_KEY=§", &id);
}

#[test]
fn finds_a_home_folder_under_wsl() {
    for place in [
        r"\\wsl.localhost\Ubuntu\home\§\shop",
        r"\\\\wsl$\\Ubuntu-22.04\\home\\§\\shop",
        r"\\wsl.localhost\fedora\home\§",
        "file://wsl.localhost/Debian/home/§/a.py",
        "vscode-remote://wsl%2Bubuntu/home/§/a.py",
    ] {
        assert_finds("home-path", place, "mosei");
        assert_finds("home-path", place, "nosei");
    }
    assert_harmless(&[r"src\pages\home\Banner.tsx", r"\\wsl$\Ubuntu\srv\site\home\news"]);
}
