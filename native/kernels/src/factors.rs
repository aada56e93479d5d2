//! Integer factorisation of transform lengths.

/// The prime factors of `number` with their repeats, the smallest first.
pub fn prime_factors(mut number: usize) -> Vec<usize> {
    let mut factors = Vec::new();
    let mut trial = 2;
    while trial * trial <= number {
        if number.is_multiple_of(trial) {
            factors.push(trial);
            number /= trial;
        } else {
            trial += 1;
        }
    }
    factors.extend((number > 1).then_some(number));
    factors
}

/// The largest prime factor of `number`, or 1 if it has none.
pub fn largest_prime(number: usize) -> usize {
    prime_factors(number).pop().unwrap_or(1)
}

/// The greatest common divisor of a and b.
pub fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// Every divisor of `number`, the smallest first.
pub fn divisors(number: usize) -> Vec<usize> {
    let mut divisors = std::collections::BTreeSet::from([1]);
    for prime in prime_factors(number) {
        divisors.extend(divisors.clone().into_iter().map(|divisor| divisor * prime));
    }
    divisors.into_iter().collect()
}

/// The powers 0 to p - 2 of the smallest primitive root modulo a prime p, which are a permutation of 1 to p - 1.
pub(crate) fn generator_powers(prime: usize) -> Vec<usize> {
    let powers = |generator| {
        std::iter::successors(Some(1), |power| Some(power * generator % prime).filter(|&next| next != 1))
            .collect::<Vec<_>>()
    };
    (1..prime).map(powers).find(|powers| powers.len() == prime - 1).expect("a prime has a generator")
}

/// The least product of powers of `primes` that is at least `target`, if it fits in 64 bits.
pub fn next_product(target: u64, primes: &[u64]) -> Option<u64> {
    let Some((&prime, smaller)) = primes.split_last() else {
        return (target <= 1).then_some(1);
    };
    let mut best: Option<u64> = None;
    for power in std::iter::successors(Some(1u64), |power| power.checked_mul(prime)) {
        let product = next_product(target.div_ceil(power), smaller).and_then(|rest| rest.checked_mul(power));
        best = best.into_iter().chain(product).min();
        if power >= target {
            break;
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn next_product_is_the_first_length_with_no_other_factor() {
        let primes = [2, 3, 5, 7, 11, 13];
        for target in 1..3000 {
            let expected = (target..).find(|&length| largest_prime(length) <= 13).map(|length| length as u64);
            assert_eq!(next_product(target as u64, &primes), expected);
        }
    }

    #[test]
    fn factors_divisors_and_generators_are_the_known_ones() {
        assert_eq!(prime_factors(67257), [3, 3, 3, 47, 53]);
        assert_eq!(divisors(36), [1, 2, 3, 4, 6, 9, 12, 18, 36]);
        assert_eq!(generator_powers(7), [1, 3, 2, 6, 4, 5]);
    }

    #[test]
    fn next_product_reports_overflow() {
        assert_eq!(next_product(1 << 63, &[2]), Some(1 << 63));
        assert_eq!(next_product((1 << 63) + 1, &[2]), None);
    }
}
