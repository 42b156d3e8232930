#[inline(never)]
#[no_mangle]
fn collatz(mut n: u64) -> u64 {
    let mut steps = 0;
    while n != 1 {
        n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
        steps += 1;
    }
    steps
}

fn main() {
    let worker = std::thread::spawn(|| (1..1_500_000).map(collatz).max());
    println!("{:?} {:?}", (1..1_500_000).map(collatz).sum::<u64>(), worker.join());
    println!("{}", std::thread::spawn(|| panic!()).join().is_err());
}
