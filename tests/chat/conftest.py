from tests.chat.harness import shop, shop_url, start  # noqa: F401
