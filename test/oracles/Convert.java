import com.ibm.as400.access.AS400Bin2;
import com.ibm.as400.access.AS400Bin4;
import com.ibm.as400.access.AS400Bin8;
import com.ibm.as400.access.AS400DecFloat;
import com.ibm.as400.access.AS400Float4;
import com.ibm.as400.access.AS400Float8;
import com.ibm.as400.access.AS400PackedDecimal;
import com.ibm.as400.access.AS400Text;
import com.ibm.as400.access.AS400ZonedDecimal;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Base64;

/**
 * Converts values with JTOpen. Each line of input is "kind size parameter value", with the value
 * in Base64, and gets one line of Base64 in answer. Text and numbers are UTF-8 inside that.
 */
public final class Convert {
    private Convert() {}

    private static byte[] convert(String kind, int size, int parameter, byte[] value) {
        String text = new String(value, StandardCharsets.UTF_8);
        switch (kind) {
            case "packed":
                return new AS400PackedDecimal(size, parameter).toBytes(new BigDecimal(text));
            case "zoned":
                return new AS400ZonedDecimal(size, parameter).toBytes(new BigDecimal(text));
            case "decfloat":
                return new AS400DecFloat(size).toBytes(new BigDecimal(text));
            case "binary":
                return size == 2 ? new AS400Bin2().toBytes(Short.parseShort(text))
                    : size == 4 ? new AS400Bin4().toBytes(Integer.parseInt(text))
                    : new AS400Bin8().toBytes(Long.parseLong(text));
            case "float":
                return size == 4 ? new AS400Float4().toBytes(Float.parseFloat(text))
                    : new AS400Float8().toBytes(Double.parseDouble(text));
            case "text":
                return new AS400Text(size, parameter).toBytes(text);
            case "read-text":
                String read = (String) new AS400Text(size, parameter).toObject(value);
                return read.getBytes(StandardCharsets.UTF_8);
            default:
                throw new IllegalArgumentException("unknown kind: " + kind);
        }
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader input =
            new BufferedReader(new InputStreamReader(System.in, StandardCharsets.US_ASCII));
        StringBuilder output = new StringBuilder();
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] words = line.split(" ", -1);
            byte[] answer = convert(words[0], Integer.parseInt(words[1]),
                Integer.parseInt(words[2]), Base64.getDecoder().decode(words[3]));
            output.append(Base64.getEncoder().encodeToString(answer)).append('\n');
        }
        System.out.print(output);
    }
}
