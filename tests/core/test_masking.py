import pytest
from hypothesis import given
from hypothesis import strategies as st

from steward.core.masking import mask

SECRET = "Zx9fQ2mK7pL4vR8tW1yB6nC3"


@pytest.mark.parametrize(
    "text",
    [
        f"git clone https://ghp_{SECRET}@example.com/a",
        f"git clone https://me:{SECRET}@example.com/a",
        f"psql postgres://me:p@{SECRET}@db/shop",
        f"export OPENAI_API_KEY={SECRET}",
        f"DB_PASSWORD='a {SECRET} b' make",
        f"STRIPE_KEY={SECRET} make",
        f"PGPASSWORD={SECRET} psql",
        f"AWS_SECRET_ACCESS_KEY={SECRET}",
        f'curl -H "Authorization: Bearer {SECRET}" x',
        f"curl -H 'X-Api-Key: {SECRET}' x",
        f"curl -u me:{SECRET} x",
        f"curl 'https://example.com/?access_token={SECRET}&a=1'",
        f'curl -d "{{\\"password\\": \\"{SECRET}\\"}}" x',
        f'{{"client_secret": "{SECRET}"}}',
        f"password: {SECRET}",
        f"mysql -u root -p{SECRET} shop",
        f"docker login -u me -p {SECRET}",
        f"deploy --token {SECRET}",
        f"deploy --api-key={SECRET}",
        f"use sk-ant-{SECRET} please",
        f"CREATE USER a IDENTIFIED BY '{SECRET}'",
        f"-----BEGIN RSA PRIVATE KEY-----\n{SECRET}\n-----END RSA PRIVATE KEY-----",
        f"-----BEGIN OPENSSH PRIVATE KEY-----\n{SECRET}",
        f"git clone https://{SECRET}@example.com/a",
        f"PASS={SECRET} make",
        f"PWD_DB={SECRET} make",
        f'KEY="{SECRET}"',
        f"echo {SECRET} | docker login -u me --password-stdin",
        f"printf %s '{SECRET}' | gh auth login --with-token",
        f"openssl enc -aes256 -pass pass:{SECRET}",
        f"zip -r -P {SECRET} a.zip src",
        f"the password is {SECRET}",
        f"数据库密码：{SECRET}",
    ],
)
def test_secrets_are_hidden(text):
    masked = mask(text)
    assert SECRET not in masked
    assert "[masked]" in masked
    assert mask(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "git commit -m 'Fix the token parser'",
        "export TOKEN=$GITHUB_TOKEN",
        'curl -H "Authorization: Bearer $TOKEN" https://example.com:8080/a',
        "grep -rn password src/",
        "if token == other: pass",
        "mkdir -p src/task-runner-for-the-nightly-jobs",
        "pytest tests/test_token.py::test_secret --max-tokens 5",
        "token = parser.next_token()",
        "the password is wrong",
        "sort --key=2 a",
        "git clone ssh://git@example.com/a",
        "echo $TOKEN | docker login --password-stdin",
        "BYPASS=1 MONKEY=a make",
        'TOKEN="a$(rm -r docs)" make',
        "echo 'token=' ; rm -r docs; echo ''",
        "echo -----BEGIN PRIVATE KEY-----\nrm -r docs",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


@given(st.text(st.characters()))
def test_the_result_can_always_be_encoded(text):
    assert mask(text + "\ud83d").encode().endswith(b"\\ud83d")
