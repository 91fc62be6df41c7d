"""The everyday functions, as a Python programmer who cares for speed would write them."""

import re
from math import asin, cos, radians, sin, sqrt

import woothee

NOT_DIGIT = re.compile(r"[^0-9]+")
NOT_ALPHANUMERIC = re.compile(r"[^A-Za-z0-9]")
ORDER = re.compile(r"(?i)order #?(\d{4,})")
DOUBLED = str.maketrans("0123456789", "0246813579")
DEPOT_LATITUDE = radians(40.7)


def clean_email(email: str) -> str:
    return email.strip().lower()


def phone_digits(phone: str) -> str:
    return NOT_DIGIT.sub("", phone)


def slug(title: str) -> str:
    return NOT_ALPHANUMERIC.sub("-", title).lower()


def squeeze(text: str) -> str:
    return " ".join(text.split())


def initials(name: str) -> str:
    return "".join([word[0] for word in name.split()]).upper()


def mask_card(card: str) -> str | None:
    return card[-4:].rjust(len(card), "*") if len(card) >= 4 else None


def order_code(region: str, number: int) -> str:
    return f"{region.upper()}-{number}"


def price_label(amount: float) -> str:
    return f"-${-amount:.2f}" if amount < 0 else f"${amount:.2f}"


def sorted_tags(tags: str) -> str:
    return ",".join(sorted({tag.strip() for tag in tags.split(",")}))


def url_host(url: str) -> str | None:
    _, colon, rest = url.partition(":")
    return rest[2:].partition("/")[0] if colon and len(rest) >= 2 else None


def ip_number(ip: str) -> int | None:
    try:
        parts = bytes(map(int, ip.split(".")))
    except ValueError:
        return None
    return int.from_bytes(parts) if len(parts) == 4 else None


def passes_luhn(card: str) -> bool:
    digits = card if card.isdigit() else NOT_DIGIT.sub("", card)
    codes = (digits[::-2] + digits[-2::-2].translate(DOUBLED)).encode()
    return (sum(codes) - ord("0") * len(codes)) % 10 == 0


def price_band(amount: float) -> str:
    if amount < 100:
        return "refund" if amount < 0 else "low"
    return "medium" if amount < 500 else "high value"


def depot_km(latitude: float, longitude: float) -> float:
    start = radians(latitude)
    across = sin(radians(longitude + 74) / 2) ** 2
    along = sin((DEPOT_LATITUDE - start) / 2) ** 2
    return 12_742 * asin(sqrt(along + cos(start) * cos(DEPOT_LATITUDE) * across))


def order_number(note: str) -> str | None:
    found = ORDER.search(note)
    return found[1] if found else None


def browser(agent: str) -> str | None:
    found = woothee.parse(agent)
    return f"{found['name']} on {found['os']}"
