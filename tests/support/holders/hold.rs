use std::hint::black_box;

#[global_allocator]
static ALLOCATOR: tikv_jemallocator::Jemalloc = tikv_jemallocator::Jemalloc;

fn main() {
    let size = std::env::args().nth(1).unwrap().parse().unwrap();
    let held: Vec<_> = (0..size).map(|_| vec![1u8; 1 << 20]).collect();
    for _ in 0..300 {
        black_box(vec![1u8; 1 << 20]);
    }
    black_box(held);
    println!("held");
    eprintln!("and done");
}
