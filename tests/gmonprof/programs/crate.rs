pub mod shapes {
    pub struct Grid(pub u32);
    impl Grid {
        #[inline(never)]
        pub fn area(&self) -> u32 {
            self.0 * self.0
        }
    }
}
