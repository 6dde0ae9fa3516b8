//! A made-up token of each shape, at its vendor's length, and near misses of it.

use super::*;
use crate::privacy::detect::SHAPES;

/// `{a20}` stands for 20 characters of an alphabet: see [`fill`].
#[rustfmt::skip]
const SAMPLES: &[(&str, &[&str])] = &[
    ("API key", &["sk-{a48}", "sk-{h32}"]),
    ("Anthropic key", &["sk-ant-api03-{w93}AA", "sk-ant-admin01-{w93}AA"]),
    ("AWS Bedrock key", &["ABSK{b130}==", "bedrock-api-key-{b2400}"]),
    ("Groq key", &["gsk_{a52}"]),
    ("Hugging Face token", &["hf_{l34}", "api_org_{l34}"]),
    ("LangSmith key", &["lsv2_pt_{h32}_{h10}"]),
    ("NVIDIA key", &["nvapi-{w64}"]),
    ("OpenAI key", &["sk-proj-{w156}", "sk-svcacct-{w3000}"]),
    ("OpenRouter key", &["sk-or-v1-{h64}"]),
    ("Perplexity key", &["pplx-{a48}"]),
    ("Pinecone key", &["pcsk_{a6}_{a63}"]),
    ("Replicate token", &["r8_{a37}"]),
    ("Tavily key", &["tvly-dev-{a32}"]),
    ("xAI key", &["xai-{a80}"]),
    ("Alibaba Cloud key", &["LTAI{a20}"]),
    ("AWS access key", &["AKIA{C16}", "ASIA{C16}", "A3T{C17}"]),
    ("Azure client secret", &["{a3}8Q~{w12}~{w10}.{a10}", "{a3}7Q~{w31}"]),
    ("Cloudflare origin key", &["v1.0-{h24}-{h146}"]),
    ("Defined Networking key", &["dnkey-{C26}-{C52}"]),
    ("DigitalOcean token", &["dop_v1_{h64}", "doo_v1_{h64}", "dor_v1_{h64}"]),
    ("Fly.io token", &["fm2_{b600}==", "fm1r_{b150}", "fo1_{w43}"]),
    ("Google access token", &["ya29.{w180}"]),
    ("Google API key", &["AIza{w35}"]),
    ("Google client secret", &["GOCSPX-{w28}"]),
    ("Google refresh token", &["1//0{w99}"]),
    ("Heroku key", &["HRKU-AA{w58}"]),
    ("Netlify token", &["nfp_{a36}"]),
    ("OpenShift token", &["sha256~{w43}"]),
    ("Scalingo token", &["tk-us-{w48}"]),
    ("Tailscale key", &["tskey-auth-{a17}-{a33}"]),
    ("Yandex Cloud key", &["AQVN{w36}"]),
    ("Artifactory key", &["AKCp{a69}"]),
    ("Artifactory token", &["cmVmd{a59}"]),
    ("Clojars token", &["CLOJARS_{h60}"]),
    ("Docker token", &["dckr_pat_{w27}"]),
    ("GitHub token", &[
        "ghp_{a36}", "gho_{a36}", "ghu_{a36}", "ghs_{a520}", "ghs_{a36}_{a40}", "ghr_{a76}", "github_pat_{a22}_{a59}",
    ]),
    ("GitLab session", &["_gitlab_session={h32}"]),
    ("GitLab token", &[
        "glpat-{w20}", "glpat-{w40}.01.{a9}", "gldt-{w20}", "glrt-{w20}", "glrt-t1_{w40}.{a9}",
        "glptt-{h40}", "glcbt-{a2}_{w20}", "gloas-{h64}", "glsoat-{w20}", "glft-{w20}",
        "glffct-{w20}", "glimt-{w25}", "glagent-{w50}", "GR1348941{w20}",
    ]),
    ("npm token", &["npm_{a36}"]),
    ("PyPI token", &["pypi-{w180}"]),
    ("RubyGems key", &["rubygems_{h48}"]),
    ("SonarQube token", &["sqp_{h40}"]),
    ("Sourcegraph token", &["sgp_{h40}", "sgp_{h16}_{h40}", "sgp_local_{h40}"]),
    ("Dynatrace token", &["dt0c01.{C24}.{C64}"]),
    ("Grafana token", &["glc_{b120}=", "eyJrIjoi{a90}==", "glsa_{a32}_{h8}"]),
    ("Harness token", &["pat.{w22}.{h24}.{a20}"]),
    ("Infracost key", &["ico-{a32}"]),
    ("New Relic key", &["NRAK-{C27}"]),
    ("Octopus Deploy key", &["API-{C26}"]),
    ("Prefect key", &["pnu_{a36}"]),
    ("Pulumi token", &["pul-{h40}"]),
    ("Sentry token", &["sntrys_{b150}==_{b43}", "sntrys_{b1023}=_{b43}", "sntryu_{h64}"]),
    ("Terraform token", &["{a14}.atlasv1.{a67}"]),
    ("1Password secret key", &["A3-{C6}-{C6}-{C5}-{C5}-{C5}-{C5}", "A3-{C6}-{C11}-{C5}-{C5}-{C5}"]),
    ("1Password token", &["ops_eyJ{b800}="]),
    ("age key", &["AGE-SECRET-KEY-1{C58}"]),
    ("Authress key", &["sc_{a20}.{a4}.acc-{h14}.{b64}"]),
    ("Doppler token", &["dp.pt.{a43}", "dp.st.production.{a43}"]),
    ("JSON web token", &["ZXlKaGJHY2lP{b200}", "eyJ{w2500}.eyJ{w60}.{w43}"]),
    ("Vault token", &["hvs.{w95}", "hvb.{w500}"]),
    ("Airtable token", &["pat{a14}.{h64}"]),
    ("ClickHouse key", &["4b1d{a38}"]),
    ("Databricks token", &["dapi{h32}", "dapi{h32}-2"]),
    ("MaxMind key", &["{a6}_{a29}_mmk"]),
    ("PlanetScale password", &["pscale_pw_{w43}"]),
    ("PlanetScale token", &["pscale_tkn_{w43}", "pscale_oauth_{w43}"]),
    ("Supabase key", &["sbp_{h40}"]),
    ("Duffel token", &["duffel_test_{w43}"]),
    ("EasyPost key", &["EZAK{a54}", "EZTK{a54}"]),
    ("Flutterwave key", &["FLWSECK_TEST-{h32}-X"]),
    ("Shippo token", &["shippo_live_{h40}"]),
    ("Shopify token", &["shpat_{h32}", "shpca_{h32}", "shppa_{h32}", "shpss_{h32}"]),
    ("Square token", &["EAAAl{w59}", "sq0atp-{w22}"]),
    ("Stripe key", &["sk_live_{a24}", "rk_test_{a99}"]),
    ("Stripe webhook secret", &["whsec_{b32}"]),
    ("Adobe client secret", &["p8e-{a32}"]),
    ("Atlassian token", &["ATATT3{w177}={C8}"]),
    ("Brevo key", &["xkeysib-{h64}-{a16}"]),
    ("Facebook token", &["EAAM{a180}"]),
    ("Frame.io token", &["fio-u-{w64}"]),
    ("Intra 42 secret", &["s-s4t2ud-{h64}"]),
    ("Linear key", &["lin_api_{a40}"]),
    ("Notion token", &["ntn_{d11}{a35}"]),
    ("Postman key", &["PMAK-{h24}-{h34}"]),
    ("ReadMe key", &["rdme_{a70}"]),
    ("SendGrid key", &["SG.{w22}.{w43}"]),
    ("SettleMint token", &["sm_pat_{a16}", "sm_aat_{a16}", "sm_sat_{a16}"]),
    ("Slack token", &[
        "xoxb-{d12}-{d13}-{a24}", "xoxb-{d11}-{a24}", "xoxp-{d12}-{d12}-{d13}-{h32}",
        "xoxs-{d9}-{d9}-{d9}-{h64}", "xoxa-2-{a40}", "xapp-1-{C11}-{d13}-{h64}", "xoxe-1-{C146}",
        "xoxe.xoxp-1-{C164}",
    ]),
    ("Twilio key", &["SK{h32}"]),
    ("Typeform token", &["tfp_{a44}_{a14}"]),
];

/// Replaces each `{…}` of a sample with what `draw` makes of its alphabet and length.
fn fill(sample: &str, mut draw: impl FnMut(&str, usize) -> String) -> String {
    let part = |(index, part): (usize, &str)| {
        if index % 2 == 0 {
            return part.to_owned();
        }
        let alphabet = match &part[..1] {
            "a" => MIXED.into(),
            "l" => MIXED[..52].into(),
            "d" => MIXED[52..].into(),
            "C" => CAPITALS.into(),
            "h" => HEX.into(),
            "w" => format!("{MIXED}_-"),
            _ => format!("{MIXED}+/"),
        };
        draw(&alphabet, part[1..].parse().unwrap())
    };
    sample.split(['{', '}']).enumerate().map(part).collect()
}

fn samples() -> impl Iterator<Item = (&'static str, &'static str)> {
    SAMPLES.iter().flat_map(|(name, samples)| samples.iter().map(|sample| (*name, *sample)))
}

#[test]
fn every_shape_has_a_sample() {
    for shape in SHAPES {
        let is_own = |(name, sample): (&str, &str)| {
            name == shape.name && shape.prefixes.iter().any(|prefix| sample.contains(prefix))
        };
        assert!(samples().any(is_own), "{} {:?}", shape.name, shape.prefixes);
    }
}

#[test]
fn each_token_is_found_from_its_start_to_its_end() {
    let mut wrong = Vec::new();
    for ((name, sample), seed) in samples().flat_map(|it| (0..10).map(move |seed| (it, seed))) {
        let token = fill(sample, |alphabet, length| random_from(alphabet, length, seed));
        for place in
            ["§", "Use §.", "x=§&y=1", "('§')", "鍵§です", "a%20§", "a_long_name_for_it_is:§"]
        {
            let text = place.replace('§', &token);
            let hits = scan(&text, &Policy::default());
            let found: Vec<_> = hits.iter().map(|it| (&*it.reason, &*it.text)).collect();
            if found != [(name, &*token)] {
                wrong.push(format!("{sample} in {place}, seed {seed}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_near_miss_of_each_token_is_not() {
    let words = "configuration".repeat(300);
    for (_, sample) in samples().filter(|(_, sample)| !sample.starts_with("eyJ{")) {
        assert_harmless(&[
            &fill(sample, |_, length| "x".repeat(length)),
            &fill(sample, |_, length| "0".repeat(length)),
            &fill(sample, |_, length| words[..length].into()),
            &fill(sample, |alphabet, _| random_from(alphabet, 1, 1)),
        ]);
    }
}

#[test]
fn a_prefix_in_a_hash_or_in_data_starts_no_token() {
    for sample in ["4b1d{h38}", "EAAA{a20}AAA{a37}", "EAAAA{a59}", "{a30}glc_{a40}"] {
        assert_harmless(&[&fill(sample, |alphabet, length| random_from(alphabet, length, 1))]);
    }
    assert_finds("secret", &format!("{}§", random(30)), &github_token());
}

#[test]
fn finds_the_path_of_a_webhook() {
    let uuid = "{h8}-{h4}-{h4}-{h4}-{h12}";
    for (address, path) in [
        ("hooks.slack.com/", "services/T{C10}/B{C10}/{a24}"),
        ("hooks.slack.com/", "triggers/T{C10}/{d13}/{h32}"),
        ("discord.com/api/v10/webhooks/", "{d19}/{w68}"),
        (
            "a.webhook.office.com/webhookb2/",
            &format!("{uuid}@{uuid}/IncomingWebhook/{{h32}}/{uuid}"),
        ),
        ("api.netlify.com/build_hooks/", "{h24}"),
        ("open.feishu.cn/open-apis/bot/v2/hook/", uuid),
    ] {
        let random = fill(path, |alphabet, length| random_from(alphabet, length, 1));
        assert_finds("secret", &format!("curl https://{address}§ -d x"), &random);
        assert_harmless(&[
            &format!("https://{address}{}", fill(path, |_, length| "X".repeat(length))),
            &format!("https://example.com/api/webhooks/{}", random.replace('@', "/")),
        ]);
    }
}

#[test]
fn nothing_is_found_in_encoded_data() {
    let policy = Policy { deny: vec![Pattern::literal("Ann").unwrap()], ..Policy::default() };
    let noise = |length| random_from(&format!("{MIXED}+/"), length, 1);
    let chance =
        format!("+AIza{}+/home/mosei/ann+AKIA{}+", random(35), random_from(CAPITALS, 16, 1));
    assert_eq!(hits_with(&chance, &policy).len(), 4);
    let png = format!("iVBORw0KGgo{}{chance}", noise(30));
    let wrap = |data: &str| {
        data.as_bytes().chunks(76).map(|it| String::from_utf8_lossy(it) + "\n").collect()
    };
    for data in [
        format!("data:image/avif;base64,{chance}"),
        wrap(&png),
        png.replace('+', "-").replace('/', "_"),
        format!("{}{chance}{}", noise(150), noise(150)),
        wrap(&format!("{}{chance}{}", noise(155), noise(150))),
    ] {
        let token = github_token();
        assert_eq!(hits_with(&format!("{data}== {token}"), &policy), [("secret", token)], "{data}");
    }
}

#[test]
fn a_token_beside_encoded_data_is_found() {
    for token in [github_token(), format!("AKIA{}", random_from(CAPITALS, 16, 1))] {
        for length in [65, 300] {
            assert_finds("secret", &format!("iVBORw0KGgo{}\n§", random(length)), &token);
        }
        assert_finds("secret", "https://example.com/a/9j/§/and/a/good/deal/more/of/a/path", &token);
    }
}
