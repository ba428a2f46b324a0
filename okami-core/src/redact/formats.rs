//! The formats of vendors' tokens.

/// A token that is told by its prefix.
pub(super) struct Format {
    pub prefix: &'static str,
    /// The least and the most characters after the prefix.
    pub length: (usize, usize),
    /// What it has there besides letters and digits.
    pub symbols: &'static str,
    pub check: TokenCheck,
    /// How many of its characters come before the "prefix".
    pub lead: usize,
}

/// What else a token must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TokenCheck {
    /// Nothing but no placeholder, since no other text has this prefix.
    Distinct,
    /// The rest have a prefix that other text has too, so each must be a word of its own.
    Random,
    Hex,
    Capitals,
    /// A number comes first.
    Numbered,
    Jwt,
}

const ANY: usize = usize::MAX;
const URL_SAFE: &str = "_-";
const DOTTED: &str = "_-.";
const BASE64: &str = "+/=";
const PADDED: &str = "_-=";

const fn distinct(prefix: &'static str, least: usize, symbols: &'static str) -> Format {
    Format { prefix, length: (least, ANY), symbols, check: TokenCheck::Distinct, lead: 0 }
}

const fn random(prefix: &'static str, least: usize, most: usize, symbols: &'static str) -> Format {
    Format { prefix, length: (least, most), symbols, check: TokenCheck::Random, lead: 0 }
}

const fn hex(prefix: &'static str, least: usize, most: usize) -> Format {
    Format { check: TokenCheck::Hex, ..random(prefix, least, most, "-") }
}

const fn capitals(prefix: &'static str, least: usize, most: usize, more: &'static str) -> Format {
    Format { check: TokenCheck::Capitals, ..random(prefix, least, most, more) }
}

const fn numbered(prefix: &'static str) -> Format {
    Format { check: TokenCheck::Numbered, ..random(prefix, 8, ANY, "-") }
}

const fn jwt(symbols: &'static str) -> Format {
    Format { check: TokenCheck::Jwt, ..random("ey", 20, ANY, symbols) }
}

/// Each has at least this many characters from its prefix on.
pub(super) const MIN_LEN: usize = 13;
/// And this many, unless it begins with one of [`SHORT_STARTS`].
pub(super) const USUAL_MIN_LEN: usize = 20;
pub(super) const SHORT_STARTS: [u8; 4] = *b"Lrsx";

/// By vendor.
#[rustfmt::skip]
pub(super) const FORMATS: &[Format] = &[
    /* 1Password */      capitals("A3-", 36, 37, "-"), distinct("ops_eyJ", 40, "+/=_-"),
    /* Adobe */          random("p8e-", 32, 32, URL_SAFE),
    /* age */            distinct("AGE-SECRET-KEY-", 40, ""),
    /* Airtable */       random("pat", 79, 79, "."),
    /* Alibaba */        random("LTAI", 12, 20, ""),
    /* Anthropic */      distinct("sk-ant-", 24, URL_SAFE),
    /* Apify */          distinct("apify_api_", 30, ""),
    /* Artifactory */    random("AKCp", 69, 69, ""), random("cmVmd", 59, 59, ""),
    /* Atlassian */      distinct("ATATT3", 40, PADDED), distinct("ATCTT3", 40, PADDED),
                         random("ATBB", 28, 36, ""), random("BBDC-", 40, 50, BASE64),
    /* Authress */       random("sc_", 56, 200, "+/=_-."), random("ext_", 56, 200, "+/=_-."),
                         random("scauth_", 56, 200, "+/=_-."), random("authress_", 56, 200, "+/=_-."),
    /* AWS */            capitals("AKIA", 16, 16, ""), capitals("ASIA", 16, 16, ""),
                         capitals("ABIA", 16, 16, ""), capitals("ACCA", 16, 16, ""),
                         capitals("A3T", 17, 17, ""), random("ABSK", 100, 280, BASE64),
                         distinct("bedrock-api-key-YmVk", 24, BASE64),
                         distinct("IQoJb3JpZ2lu", 100, BASE64), distinct("FwoGZXIvYXdz", 100, BASE64),
    /* Azure */          Format { lead: 4, ..random("Q~", 31, 34, "_-.~") },
    /* Beamer */         random("b_", 44, 44, PADDED),
    /* Brevo */          distinct("xkeysib-", 64, "-"), distinct("xsmtpsib-", 64, "-"),
    /* Buildkite */      hex("bkua_", 40, 40),
    /* CircleCI */       distinct("CCIPAT_", 40, "_"), distinct("CCIPRJ_", 40, "_"),
    /* ClickHouse */     random("4b1d", 38, 38, ""),
    /* Clojars */        random("CLOJARS_", 60, 60, ""),
    /* Cloudflare */     hex("v1.0-", 171, 171),
    /* Contentful */     distinct("CFPAT-", 40, URL_SAFE),
    /* crates.io */      random("cio", 32, 32, ""),
    /* Databricks */     hex("dapi", 32, 34),
    /* Defined */        distinct("dnkey-", 70, PADDED),
    /* DigitalOcean */   distinct("dop_v1_", 40, ""), distinct("doo_v1_", 40, ""), distinct("dor_v1_", 40, ""),
    /* Discord */        distinct("discord.com/api/webhooks/", 60, "/_-"),
                         distinct("discordapp.com/api/webhooks/", 60, "/_-"),
    /* Docker */         distinct("dckr_pat_", 20, URL_SAFE), distinct("dckr_oat_", 20, URL_SAFE),
                         distinct("SWMTKN-", 40, "-"),
    /* Doppler */        random("dp.pt.", 40, 44, ""), random("dp.ct.", 40, 44, ""),
                         random("dp.sa.", 40, 44, ""), random("dp.st.", 40, 80, DOTTED),
    /* Dropbox */        random("sl.", 130, ANY, "_-=."),
    /* Duffel */         random("duffel_test_", 43, 43, PADDED), random("duffel_live_", 43, 43, PADDED),
    /* Dynatrace */      distinct("dt0c01.", 80, "."),
    /* EasyPost */       random("EZAK", 54, 54, ""), random("EZTK", 54, 54, ""),
    /* Facebook */       random("EAAM", 100, ANY, ""), random("EAAC", 100, ANY, ""),
    /* Figma */          random("figd_", 40, 50, URL_SAFE),
    /* Flutterwave */    distinct("FLWSECK_TEST-", 12, "-"), distinct("FLWSECK-", 32, "-"),
                         distinct("FLWPUBK_TEST-", 32, "-"),
    /* Fly.io */         random("fo1_", 43, 43, URL_SAFE), random("fm1a_", 100, ANY, BASE64),
                         random("fm1r_", 100, ANY, BASE64), random("fm2_", 100, ANY, BASE64),
    /* Frame.io */       distinct("fio-u-", 64, PADDED),
    /* GitHub */         distinct("ghp_", 20, ""), distinct("gho_", 20, ""), distinct("ghu_", 20, ""),
                         distinct("ghs_", 20, ""), distinct("ghr_", 20, ""), distinct("github_pat_", 30, "_"),
    /* GitLab */         distinct("glpat-", 20, DOTTED), distinct("glrt-", 20, DOTTED),
                         distinct("glrtr-", 20, DOTTED), distinct("gldt-", 20, DOTTED),
                         distinct("glcbt-", 20, DOTTED), distinct("glptt-", 20, DOTTED),
                         distinct("glft-", 20, DOTTED), distinct("glffct-", 20, DOTTED),
                         distinct("glimt-", 20, DOTTED), distinct("glagent-", 20, DOTTED),
                         distinct("gloas-", 20, DOTTED), distinct("glsoat-", 20, DOTTED),
                         distinct("glwt-", 20, DOTTED), distinct("GR1348941", 20, URL_SAFE),
                         distinct("_gitlab_session=", 32, ""),
    /* GoCardless */     random("live_", 40, 40, PADDED),
    /* Google */         random("AIza", 35, 35, URL_SAFE), distinct("ya29.", 20, DOTTED),
                         distinct("GOCSPX-", 20, URL_SAFE), random("1//0", 40, ANY, URL_SAFE),
    /* Grafana */        random("eyJrIjoi", 70, ANY, "="), random("glc_", 32, ANY, BASE64),
                         random("glsa_", 41, 41, "_"),
    /* Groq */           random("gsk_", 48, 56, ""),
    /* Harness */        random("pat.", 68, 68, DOTTED), random("sat.", 68, 68, DOTTED),
    /* HashiCorp */      Format { lead: 14, ..distinct(".atlasv1.", 60, PADDED) },
                         random("hvs.", 24, ANY, URL_SAFE), random("hvb.", 24, ANY, URL_SAFE),
                         random("hvr.", 24, ANY, URL_SAFE), random("s.", 24, 24, ""),
    /* Heroku */         distinct("HRKU-", 36, URL_SAFE),
    /* HubSpot */        hex("pat-na1-", 36, 36), hex("pat-eu1-", 36, 36),
    /* Hugging Face */   random("hf_", 30, ANY, ""), random("api_org_", 30, ANY, ""),
    /* Infracost */      random("ico-", 32, 32, ""),
    /* Intra42 */        distinct("s-s4t2ud-", 64, ""), distinct("s-s4t2af-", 64, ""),
    /* JWT */            jwt(DOTTED), jwt("_-./"), random("ZXlK", 48, ANY, "+/=_-"),
    /* LangSmith */      distinct("lsv2_pt_", 32, "_"), distinct("lsv2_sk_", 32, "_"),
    /* Linear */         distinct("lin_api_", 32, ""), distinct("lin_oauth_", 32, ""),
    /* Lob */            hex("live_", 35, 35), hex("test_", 35, 35),
                         hex("live_pub_", 31, 31), hex("test_pub_", 31, 31),
    /* Mailgun */        hex("key-", 32, 32), hex("pubkey-", 32, 32),
    /* Mapbox */         random("pk.", 83, ANY, DOTTED), distinct("sk.eyJ", 60, DOTTED),
    /* Microsoft Teams */ distinct(".webhook.office.com/webhookb2/", 80, "@/-_"),
    /* Netlify */        random("nfp_", 36, 36, ""),
    /* New Relic */      distinct("NRAK-", 27, ""), distinct("NRJS-", 19, ""), distinct("NRII-", 32, URL_SAFE),
    /* Notion */         random("ntn_", 40, 50, ""), random("secret_", 43, 43, ""),
    /* npm */            random("npm_", 36, ANY, ""),
    /* NuGet */          random("oy2", 43, 43, ""),
    /* NVIDIA */         random("nvapi-", 60, 70, URL_SAFE),
    /* Octopus */        capitals("API-", 26, 36, ""),
    /* OpenAI */         distinct("sk-proj-", 24, URL_SAFE), distinct("sk-svcacct-", 24, URL_SAFE),
                         distinct("sk-admin-", 40, URL_SAFE), random("sk-", 20, ANY, URL_SAFE),
    /* OpenShift */      distinct("sha256~", 43, URL_SAFE),
    /* PEM in base64 */  distinct("LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0", 40, BASE64),
                         distinct("LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVk", 40, BASE64),
                         distinct("LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0", 40, BASE64),
                         distinct("LS0tLS1CRUdJTiBPUEVOU1NIIFBSSVZBVEU", 40, BASE64),
    /* Perplexity */     random("pplx-", 40, ANY, ""),
    /* Pinecone */       random("pcsk_", 60, ANY, "_"),
    /* Plaid */          hex("access-sandbox-", 36, 36), hex("access-development-", 36, 36),
                         hex("access-production-", 36, 36),
    /* PlanetScale */    distinct("pscale_tkn_", 32, "_-=."), distinct("pscale_oauth_", 32, "_-=."),
                         distinct("pscale_pw_", 32, "_-=."),
    /* PostHog */        random("phx_", 40, 50, ""),
    /* Postman */        distinct("PMAK-", 50, "-"),
    /* Prefect */        random("pnu_", 36, 36, ""), random("pnb_", 36, 36, ""),
    /* Pulumi */         hex("pul-", 40, 40),
    /* PyPI */           distinct("pypi-AgE", 40, URL_SAFE),
    /* ReadMe */         random("rdme_", 70, 70, ""),
    /* Render */         random("rnd_", 28, 32, ""),
    /* Replicate */      random("r8_", 37, 37, ""),
    /* Resend */         random("re_", 33, 33, "_"),
    /* RubyGems */       hex("rubygems_", 48, 48),
    /* Scalingo */       random("tk-us-", 48, 48, URL_SAFE),
    /* SendGrid */       random("SG.", 60, 70, "_-=."),
    /* Sentry */         distinct("sntrys_", 40, "+/=_"), distinct("sntryu_", 40, ""), distinct("sntrya_", 40, ""),
    /* SettleMint */     distinct("sm_aat_", 16, ""), distinct("sm_pat_", 16, ""), distinct("sm_sat_", 16, ""),
    /* Shippo */         hex("shippo_live_", 40, 40), hex("shippo_test_", 40, 40),
    /* Shopify */        distinct("shpat_", 32, ""), distinct("shpca_", 32, ""),
                         distinct("shppa_", 32, ""), distinct("shpss_", 32, ""),
    /* Slack */          distinct("xoxb-", 10, "-"), distinct("xoxp-", 10, "-"), distinct("xoxa-", 8, "-"),
                         distinct("xoxr-", 8, "-"), distinct("xoxs-", 8, "-"), numbered("xoxo-"),
                         distinct("xoxc-", 10, "-"), distinct("xoxd-", 10, "+/=%-"), distinct("xoxe-", 10, "-"),
                         distinct("xoxe.", 10, "-"), numbered("xapp-"),
                         distinct("hooks.slack.com/services/", 30, "/+"),
                         distinct("hooks.slack.com/workflows/", 30, "/+"),
                         distinct("hooks.slack.com/triggers/", 30, "/+"),
    /* SonarQube */      random("squ_", 40, 40, PADDED), random("sqp_", 40, 40, PADDED), random("sqa_", 40, 40, PADDED),
    /* Sourcegraph */    random("sgp_", 40, 57, "_"),
    /* Square */         random("EAAA", 22, 60, URL_SAFE), distinct("sq0atp-", 22, URL_SAFE),
                         distinct("sq0csp-", 40, URL_SAFE),
    /* Stripe */         distinct("sk_live_", 10, ""), distinct("sk_test_", 10, ""), distinct("sk_prod_", 10, ""),
                         distinct("rk_live_", 10, ""), distinct("rk_test_", 10, ""), distinct("rk_prod_", 10, ""),
                         distinct("whsec_", 20, BASE64),
    /* Supabase */       hex("sbp_", 40, 40), distinct("sb_secret_", 20, URL_SAFE),
    /* Tailscale */      distinct("tskey-", 30, "-"),
    /* Tavily */         random("tvly-", 32, 40, "-"),
    /* Telegram */       Format { lead: 16, ..random(":A", 34, 34, URL_SAFE) },
    /* Twilio */         hex("SK", 32, 32),
    /* Twitter */        random("AAAAAAAAAAAAAAAAAAAAA", 80, 101, "%"),
    /* Typeform */       random("tfp_", 40, 59, "_-=."),
    /* xAI */            random("xai-", 70, 90, ""),
    /* Yandex */         random("t1.", 88, ANY, "_-=."), random("AQVN", 35, 38, URL_SAFE),
                         random("YC", 38, 38, URL_SAFE), random("y0_", 50, 60, URL_SAFE),
];
