public class Hold {
    static byte[][] held;
    static volatile byte[] garbage;

    public static void main(String[] words) {
        held = new byte[Integer.parseInt(words[0]) * 16][];
        for (int i = 0; i < held.length; i++) held[i] = new byte[1 << 16];
        for (int i = 0; i < 300 * 16; i++) garbage = new byte[1 << 16];
        System.out.println("held");
        System.err.println("and done");
    }
}
