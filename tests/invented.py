"""Credentials of real formats, drawn at run time so that no file holds one."""

import random
import re
import string

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "u": string.ascii_letters + string.digits + "-_",
    "b": string.ascii_letters + string.digits + "+/",
    "h": "0123456789abcdef",
    "d": string.digits,
    "U": string.ascii_uppercase + string.digits,
    "l": string.ascii_lowercase + string.digits,
}
_RULE = "-" * 5

# `{a36}` is 36 characters of the alphabet `a`.
FORMATS = {
    "anthropic": "sk-ant-api03-{u93}AA",
    "openai": "sk-proj-{u74}T3BlbkFJ{u73}A",
    "openai-older": "sk-{a48}",
    "deepseek": "sk-{h32}",
    "openrouter": "sk-or-v1-{h64}",
    "groq": "gsk_{a52}",
    "xai": "xai-{a80}",
    "perplexity": "pplx-{a48}",
    "nvidia": "nvapi-{u63}a",
    "replicate": "r8_{a37}",
    "huggingface": "hf_{a34}",
    "langsmith": "lsv2_pt_{h32}_{h10}",
    "tavily": "tvly-dev-{a32}",
    "brave": "BSA{a28}",
    "github": "ghp_{a36}",
    "github-oauth": "gho_{a36}",
    "github-fine": "github_pat_{a22}_{a59}",
    "github-app": "ghs_{d7}_eyJ{u33}.eyJ{u100}.{u85}a",
    "gitlab": "glpat-{u19}a",
    "atlassian": "ATATT3xFfGF0{u170}={U8}",
    "npm": "npm_{a36}",
    "pypi": "pypi-AgEIcHlwaS5vcmc{u120}a",
    "rubygems": "rubygems_{h48}",
    "docker": "dckr_pat_{u26}a",
    "aws": "AKIA{U16}",
    "google": "AIza{u34}a",
    "gemini": "AQ.Ab8RN6{u43}a",
    "cloudflare": "cfut_{a40}{h8}",
    "bedrock": "bedrock-api-key-{b200}==",
    "google-client": "GOCSPX-{u27}a",
    "google-oauth": "ya29.{u120}a",
    "azure": "{a3}8Q~{a34}",
    "digitalocean": "dop_v1_{h64}",
    "netlify": "nfp_{a36}",
    "tailscale": "tskey-auth-{a12}CNTRL-{a33}",
    "vault": "hvs.{u90}a",
    "terraform": "{a14}.atlasv1.{a67}",
    "doppler": "dp.st.prd.{a43}",
    "age": "AGE-SECRET-KEY-1{U58}",
    "databricks": "dapi{h32}",
    "supabase": "sbp_{h40}",
    "grafana": "glsa_{a32}_{h8}",
    "stripe": "sk_live_{a99}",
    "stripe-restricted": "rk_live_{a24}",
    "stripe-webhook": "whsec_{a32}",
    "square": "sq0atp-{a22}",
    "shopify": "shpat_{h32}",
    "slack": "xoxb-{d12}-{d13}-{a24}",
    "slack-app": "xapp-1-A{U10}-{d13}-{h64}",
    "slack-webhook": "https://hooks.slack.com/services/T{U8}/B{U10}/{a24}",
    "discord": "M{a25}.{a6}.{u37}a",
    "discord-webhook": "https://discord.com/api/webhooks/{d19}/{u67}a",
    "telegram": "{d10}:AA{u32}a",
    "twilio": "SK{h32}",
    "sendgrid": "SG.{u22}.{u42}a",
    "mailgun": "key-{h32}",
    "mailchimp": "{h32}-us14",
    "notion": "ntn_{d11}{a35}",
    "linear": "lin_api_{a40}",
    "airtable": "pat{a14}.{h64}",
    "figma": "figd_{u39}a",
    "postman": "PMAK-{h24}-{h34}",
    "jwt": "eyJ{u33}.eyJ{u80}.{u42}a",
    "pem": f"{_RULE}BEGIN RSA PRIVATE KEY{_RULE}\n{{b64}}\n{{b64}}\n{{b22}}==\n{_RULE}END RSA PRIVATE KEY{_RULE}",
}


def draw(template, seed=0):
    chance = random.Random(f"{template} {seed}")
    return re.sub(r"\{(\w)(\d+)\}", lambda part: "".join(chance.choices(ALPHABETS[part[1]], k=int(part[2]))), template)


def key(name, seed=0):
    return draw(FORMATS[name], seed)


def one_of_each(seed=0):
    return [key(name, seed) for name in FORMATS]
