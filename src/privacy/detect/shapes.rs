//! The table of token shapes: the credentials that can be recognised with nothing around them.

/// The names that a [`Shape::body`] may use for an alphabet.
pub const ALPHABETS: [(&str, &str); 6] = [
    ("<alnum>", "[0-9A-Za-z]"),
    ("<caps>", "[0-9A-Z]"),
    ("<hex>", "[0-9A-Fa-f]"),
    ("<word>", "[0-9A-Za-z_-]"),
    ("<dotted>", "[0-9A-Za-z_.=-]"),
    ("<base64>", "[0-9A-Za-z+/=]"),
];

pub struct Shape {
    /// What a finding and a marker call it.
    pub name: &'static str,
    /// The fixed text by which it is known. Of those that match at one place, the longest wins.
    pub prefixes: &'static [&'static str],
    /// A regular expression for what follows the prefix.
    pub body: &'static str,
    /// How many characters of the token come before the prefix. It is 0 for nearly all.
    pub lead: usize,
}

const fn shape(name: &'static str, prefixes: &'static [&'static str], body: &'static str) -> Shape {
    Shape { name, prefixes, body, lead: 0 }
}

impl Shape {
    const fn after(self, lead: usize) -> Self {
        Self { lead, ..self }
    }
}

/// Where the prefix is distinctive, the body may be shorter than the vendor's, to catch a token
/// that was cut off, and it has no longest length, as vendors lengthen their tokens.
///
/// A token is looked for only near a word of [`MIN_WORD_LEN`](super::token::MIN_WORD_LEN)
/// characters. If it may have none, add its prefix to [`CUES`](super::CUES) too.
#[rustfmt::skip]
pub const SHAPES: &[Shape] = &[
    // Models
    shape("API key", &["sk-"], "<word>{16,}"),
    shape("Anthropic key", &["sk-ant-"], "<word>{20,}"),
    shape("AWS Bedrock key", &["ABSK"], "<base64>{100,}"),
    shape("AWS Bedrock key", &["bedrock-api-key-"], "<base64>{28,}"),
    shape("Groq key", &["gsk_"], "<alnum>{40,}"),
    shape("Hugging Face token", &["hf_", "api_org_"], "<alnum>{30,}"),
    shape("LangSmith key", &["lsv2_pt_", "lsv2_sk_"], "<word>{32,}"),
    shape("NVIDIA key", &["nvapi-"], "<word>{40,}"),
    shape("OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-", "sk-None-"], "<word>{16,}"),
    shape("OpenRouter key", &["sk-or-v1-"], "<word>{20,}"),
    shape("Perplexity key", &["pplx-"], "<alnum>{40,}"),
    shape("Pinecone key", &["pcsk_"], "<word>{40,}"),
    shape("Replicate token", &["r8_"], "<alnum>{35,}"),
    shape("Tavily key", &["tvly-"], "<word>{24,}"),
    shape("xAI key", &["xai-"], "<alnum>{40,}"),

    // Clouds and hosting
    shape("Alibaba Cloud key", &["LTAI"], "<alnum>{16,30}"),
    shape("AWS access key", &["AKIA", "ASIA", "ABIA", "ACCA"], "<caps>{16}"),
    shape("AWS access key", &["A3T"], "<caps>{17}"),
    shape("Azure client secret", &[
        "0Q~", "1Q~", "2Q~", "3Q~", "4Q~", "5Q~", "6Q~", "7Q~", "8Q~", "9Q~",
    ], "(<word>|[.~]){31,}").after(3),
    shape("Cloudflare origin key", &["v1.0-"], "<hex>{24}-<hex>{100,}"),
    shape("Defined Networking key", &["dnkey-"], "<dotted>{60,}"),
    shape("DigitalOcean token", &["dop_v1_", "doo_v1_", "dor_v1_"], "<hex>{64,}"),
    shape("Fly.io token", &["fm1a_", "fm1r_", "fm2_"], "<base64>{100,}"),
    shape("Fly.io token", &["fo1_"], "<word>{43,}"),
    shape("Google access token", &["ya29."], "<dotted>{20,}"),
    shape("Google API key", &["AIza"], "<word>{30,}"),
    shape("Google client secret", &["GOCSPX-"], "<word>{20,}"),
    shape("Google refresh token", &["1//0"], "<word>{40,}"),
    shape("Heroku key", &["HRKU-"], "<word>{36,}"),
    shape("Netlify token", &["nfp_"], "<alnum>{36,}"),
    shape("OpenShift token", &["sha256~"], "<word>{43,}"),
    shape("Scalingo token", &["tk-us-"], "<word>{48,}"),
    shape("Tailscale key", &["tskey-"], "<word>{30,}"),
    shape("Yandex Cloud key", &["AQVN"], "<word>{35,}"),

    // Code and packages
    shape("Artifactory key", &["AKCp"], "<alnum>{69,}"),
    shape("Artifactory token", &["cmVmd"], "<alnum>{59}"),
    shape("Clojars token", &["CLOJARS_"], "<alnum>{60,}"),
    shape("Docker token", &["dckr_pat_", "dckr_oat_"], "<word>{24,}"),
    shape("GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], "<alnum>{20,}"),
    shape("GitHub token", &["github_pat_"], "<word>{22,}"),
    shape("GitLab session", &["_gitlab_session="], "<word>{32,}"),
    shape("GitLab token", &[
        "glpat-", "gldt-", "glrt-", "glrtr-", "glptt-", "glcbt-", "gloas-", "glsoat-", "glft-",
        "glffct-", "glimt-", "glagent-", "GR1348941",
    ], "<dotted>{20,}"),
    shape("npm token", &["npm_"], "<alnum>{30,}"),
    shape("PyPI token", &["pypi-"], "<word>{40,}"),
    shape("RubyGems key", &["rubygems_"], "<hex>{48,}"),
    shape("SonarQube token", &["sqp_", "squ_", "sqa_"], "<hex>{40,}"),
    shape("Sourcegraph token", &["sgp_"], "(<hex>{16}_|local_)?<hex>{40,}"),

    // Deployment and monitoring
    shape("Dynatrace token", &["dt0c01."], r"<alnum>{24}\.<alnum>{64,}"),
    shape("Grafana token", &["glc_", "eyJrIjoi"], "<base64>{32,}"),
    shape("Grafana token", &["glsa_"], "<word>{32,}"),
    shape("Harness token", &["pat.", "sat."], r"<word>{22}\.<alnum>{24}\.<alnum>{20,}"),
    shape("Infracost key", &["ico-"], "<alnum>{32}"),
    shape("New Relic key", &["NRAK-", "NRII-"], "<word>{27,}"),
    shape("Octopus Deploy key", &["API-"], "<caps>{26,36}"),
    shape("Prefect key", &["pnu_", "pnb_"], "<alnum>{36,}"),
    shape("Pulumi token", &["pul-"], "<hex>{40,}"),
    shape("Sentry token", &["sntrys_", "sntryu_"], "<base64>{60,}(_<base64>+)?"),
    shape("Terraform token", &[".atlasv1."], "<dotted>{60,}").after(14),

    // Keys and identity
    shape("1Password secret key", &["A3-"], "<caps>{6}-<caps>{6}-?<caps>{5}(-<caps>{5}){3}"),
    shape("1Password token", &["ops_eyJ"], "(<base64>|<word>){100,}"),
    shape("age key", &["AGE-SECRET-KEY-1"], "<caps>{58,}"),
    shape("Authress key", &["sc_", "ext_", "scauth_", "authress_"],
        r"<alnum>{5,30}\.<alnum>{4,6}\.acc<word>{11,33}\.(<base64>|<word>){30,}"),
    shape("Doppler token", &["dp.pt.", "dp.st.", "dp.ct.", "dp.sa."], "<dotted>{40,}"),
    // A JSON web token that is encoded once more, as in a Kubernetes secret.
    shape("JSON web token", &["ZXlKaGJHY2lP", "ZXlKMGVYQWlP", "ZXlKcmFXUWlP"], "<base64>{40,}"),
    shape("Vault token", &["hvs.", "hvb.", "hvr."], "<word>{24,}"),

    // Data
    shape("Airtable token", &["pat"], r"<alnum>{14}\.<hex>{64,}"),
    shape("ClickHouse key", &["4b1d"], "<alnum>{38}"),
    shape("Databricks token", &["dapi"], "<hex>{32,}(-[0-9])?"),
    shape("MaxMind key", &["_mmk"], "").after(36),
    shape("PlanetScale password", &["pscale_pw_"], "<dotted>{32,}"),
    shape("PlanetScale token", &["pscale_tkn_", "pscale_oauth_"], "<dotted>{32,}"),
    shape("Supabase key", &["sbp_", "sb_secret_"], "<word>{30,}"),

    // Payments and shipping
    shape("Duffel token", &["duffel_live_", "duffel_test_"], "<dotted>{40,}"),
    shape("EasyPost key", &["EZAK", "EZTK"], "<alnum>{54}"),
    shape("Flutterwave key", &["FLWSECK-", "FLWSECK_TEST-"], "<word>{12,}"),
    shape("Shippo token", &["shippo_live_", "shippo_test_"], "<hex>{40,}"),
    shape("Shopify token", &["shpat_", "shpca_", "shppa_", "shpss_"], "<hex>{32,}"),
    shape("Square token", &["EAAA"], "[B-Za-z0-9]<word>{59}"),
    shape("Square token", &["sq0atp-", "sq0csp-"], "<word>{22,}"),
    shape("Stripe key", &["sk_live_", "sk_test_", "sk_prod_", "rk_live_", "rk_test_", "rk_prod_"],
        "<alnum>{16,}"),
    shape("Stripe webhook secret", &["whsec_"], "<base64>{24,}"),

    // Messages and teamwork
    shape("Adobe client secret", &["p8e-"], "<word>{32,}"),
    shape("Atlassian token", &["ATATT3", "ATCTT3"], "<dotted>{100,}"),
    shape("Brevo key", &["xkeysib-", "xsmtpsib-"], "<word>{64,}"),
    shape("Facebook token", &["EAA"], "[B-Z]<alnum>{99,}"),
    shape("Frame.io token", &["fio-u-"], "<dotted>{60,}"),
    shape("Intra 42 secret", &["s-s4t2ud-", "s-s4t2af-"], "<hex>{64,}"),
    shape("Linear key", &["lin_api_", "lin_oauth_"], "<alnum>{40,}"),
    shape("Notion token", &["ntn_"], "<alnum>{40,}"),
    shape("Postman key", &["PMAK-"], "<word>{50,}"),
    shape("ReadMe key", &["rdme_"], "<alnum>{70,}"),
    shape("SendGrid key", &["SG."], "<dotted>{60,}"),
    shape("SettleMint token", &["sm_pat_", "sm_aat_", "sm_sat_"], "<alnum>{16,}"),
    shape("Slack token", &[
        "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxe-", "xoxo-", "xapp-",
        "xoxe.xoxb-", "xoxe.xoxp-",
    ], "<word>{18,}"),
    shape("Twilio key", &["SK"], "<hex>{32}"),
    shape("Typeform token", &["tfp_"], "<dotted>{55,}"),
];
