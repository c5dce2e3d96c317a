import pytest

from agent.guard.secrets import is_secret
from agent.sources.catalog import Column, Kind, Table

# Each is a table and its columns. `!` marks a secret, and a column is text unless it names its kind.
TABLES = [
    # Django
    "auth_user id:integer !password last_login:time username email is_staff:boolean",
    "django_session !session_key !session_data expire_date:time",
    "authtoken_token !key created:time user_id:integer",
    "knox_authtoken !digest !token_key",
    "oauth2_provider_grant !code redirect_uri scope",
    "socialaccount_socialapp name client_id !secret !key",
    # Rails
    "users !encrypted_password !password_digest !reset_password_token reset_password_sent_at:time",
    "users !otp_secret !otp_backup_codes otp_required_for_login:boolean !remember_digest !ssn_ciphertext",
    "sessions id:integer !session_id !data updated_at:time",
    # Laravel
    "users !remember_token !two_factor_secret !two_factor_recovery_codes !two_factor_code",
    "sessions !id user_id:integer ip_address !payload last_activity:integer",
    "personal_access_tokens tokenable_type tokenable_id:integer name !token abilities",
    "jobs queue payload",
    # Prisma and Node
    "User !hashedPassword !hash !twoFactorSecret !backupCodes emailVerified:time",
    "Account !refresh_token !id_token token_type providerAccountId",
    "Session id !sessionToken userId",
    "session !sid !sess:other expire:time",
    "ApiKey id !hashedKey note",
    # WordPress
    "wp_users user_login !user_pass !user_activation_key user_email",
    "wp_posts post_name !post_password",
    "wp_postmeta meta_key meta_value",
    "wp_options option_name !option_value autoload",
    "wp_woocommerce_api_keys !consumer_key !consumer_secret",
    # .NET
    "AspNetUsers !PasswordHash !SecurityStamp ConcurrencyStamp TwoFactorEnabled:boolean",
    "AspNetUserTokens LoginProvider Name !Value",
    "aspnet_Membership !PasswordSalt !PasswordAnswer FailedPasswordAttemptCount:integer",
    "DataProtectionKeys FriendlyName !Xml",
    "OpenIddictTokens Subject !Payload",
    # No framework
    "accounts !APIKey !pwd !ha1 !stripe_key !smtp_pass !pin_hash !pin:integer !social_security_number",
    "usage token_count:integer prompt_tokens:integer total_token:integer token_balance tokenizer",
    "pages sort_key cache_key url_key suffix_key template_key customer_key keywords content_hash hash",
    "people secretary passport_country passenger pin_code password_changed_at password_strength",
    "sessions id session_id data:other referrer",
    "product_options option_name option_value",
    "settings key value",
]


@pytest.mark.parametrize("described", TABLES)
def test_secrets_are_told_by_name(described):
    name, *entries = described.split()
    parts = [entry.lstrip("!").partition(":") for entry in entries]
    columns = tuple(Column(name, column, "", Kind(kind or "text")) for column, _, kind in parts)
    table = Table(name, "public", name, columns)
    expected = [column.name for column, entry in zip(columns, entries, strict=True) if entry[0] == "!"]
    assert [column.name for column in columns if is_secret(column, table, {"customer"})] == expected
