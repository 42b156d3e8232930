public class Chain {
    static long leaf(long turns) {
        long sum = 0;
        for (long i = 0; i < turns; i++)
            sum += i ^ (sum >> 3);
        return sum;
    }

    static long middle(long turns) {
        return leaf(turns) + 1;
    }

    static long top() {
        long sum = 0;
        for (int i = 0; i < 200_000; i++)
            sum += middle(2000);
        return sum;
    }

    // It is compiled while it runs, with no code for leaving it.
    static long oneLongLoop() {
        long sum = 0;
        for (long i = 0; i < 400_000_000L; i++)
            sum += i ^ (sum >> 3);
        return sum;
    }

    public static void main(String[] arguments) {
        System.out.println(oneLongLoop() + top());
    }
}
