import java.util.Random;

public class Sort {
    public static void main(String[] arguments) {
        System.out.println(new Random(1).longs(3_000_000).sorted().skip(9).findFirst());
        try {
            recurse(0);
        } catch (StackOverflowError error) {
            System.out.println("overflow");
        }
    }

    static int recurse(int depth) {
        return recurse(depth + 1) + 1;
    }
}
