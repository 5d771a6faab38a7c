"""The invoice-tax spec in the standard library's decimals and fractions, one cent at a time."""

from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from math import ceil, floor


def share(cents, weights):
    if not any(weights.values()):
        weights = dict.fromkeys(weights, 1)
    exact = {line: Fraction(cents * weight, sum(weights.values())) for line, weight in weights.items()}
    shares = {line: floor(part) for line, part in exact.items()}
    while shares and sum(shares.values()) < cents:
        shares[max(shares, key=lambda line: (exact[line] - shares[line], weights[line], -line))] += 1
    return shares


def taxes_on(net, rate):
    a = round(net * rate["A"])
    return {"A": a, "B": min(round(net * rate["B"]), 5000) * (net >= 400), "C": round((net + a) * rate["C"])}


def net_within(gross, rate):
    net = 0
    for step in (10**power for power in range(10, -1, -1)):
        while net + step <= gross and net + step + sum(taxes_on(net + step, rate).values()) <= gross:
            net += step
    return net


def invoice_tax(lines, rates, inclusive, voucher, shipping, cash_unit):
    quantities = [line[0] for line in lines]
    amounts = {
        line: int((Decimal(quantity) / 1000 * price * (1 - Decimal(discount) / 10000)).quantize(1, ROUND_HALF_UP))
        for line, (quantity, price, discount, _) in enumerate(lines)
    }
    sales = {line: amount for line, amount in amounts.items() if quantities[line] >= 0}
    first = {line: amount for line, amount in sales.items() if "B" not in lines[line][3]}
    second = {line: amount for line, amount in sales.items() if line not in first}
    used = min(voucher, sum(first.values()))
    for line, cents in (share(used, first) | share(min(voucher - used, sum(second.values()) // 2), second)).items():
        amounts[line] -= cents

    sums = dict.fromkeys(["net", "A", "B", "C"], 0)
    if sum(amounts.values()) < 100000:
        units = {line: ceil(Fraction(quantity, 1000)) for line, quantity in enumerate(quantities) if quantity > 0}
        sums["net"] = 0 if units else shipping
        for line, cents in share(shipping, units).items():
            amounts[line] += cents

    grosses = {}
    for names, is_return in {(line[3], line[0] < 0) for line in lines}:
        group = {i: abs(amounts[i]) for i in amounts if (lines[i][3], quantities[i] < 0) == (names, is_return)}
        rate = {name: Fraction(given * (name in names), 100000) for name, given in zip("ABC", rates, strict=True)}
        net = net_within(sum(group.values()), rate) if inclusive else sum(group.values())
        parts = {"net": net} | taxes_on(net, rate)
        while inclusive and sum(parts.values()) < sum(group.values()):
            parts[max(name for name in names if rate[name])] += 1
        sign = -1 if is_return else 1
        sums = {name: sums[name] + sign * parts[name] for name in sums}
        grosses |= {line: sign * cents for line, cents in share(sum(parts.values()), group).items()}

    total = sum(sums.values())
    nearby = [cents for cents in range(total - cash_unit, total + cash_unit + 1) if cents % cash_unit == 0]
    payable = min((cents for cents in nearby if cents * total > 0), key=lambda cents: abs(cents - total), default=0)
    return [*sums.values(), payable - total, payable, *(grosses[line] for line in sorted(grosses))]
