using System;

static class Hold
{
    static byte[][] held;
    static volatile byte[] garbage;

    static byte[] Mebibyte()
    {
        var block = new byte[1 << 20];
        Array.Fill(block, (byte)1);
        return block;
    }

    static void Main(string[] words)
    {
        held = new byte[int.Parse(words[0])][];
        for (var i = 0; i < held.Length; i++) held[i] = Mebibyte();
        for (var i = 0; i < 300; i++) garbage = Mebibyte();
        Console.WriteLine("held");
        Console.Error.WriteLine("and done");
    }
}
