import com.ibm.as400.access.AS400Array;
import com.ibm.as400.access.AS400Bin1;
import com.ibm.as400.access.AS400Bin2;
import com.ibm.as400.access.AS400Bin4;
import com.ibm.as400.access.AS400Bin8;
import com.ibm.as400.access.AS400ByteArray;
import com.ibm.as400.access.AS400Date;
import com.ibm.as400.access.AS400DecFloat;
import com.ibm.as400.access.AS400Float4;
import com.ibm.as400.access.AS400Float8;
import com.ibm.as400.access.AS400PackedDecimal;
import com.ibm.as400.access.AS400Text;
import com.ibm.as400.access.AS400Time;
import com.ibm.as400.access.AS400Timestamp;
import com.ibm.as400.access.AS400UnsignedBin1;
import com.ibm.as400.access.AS400UnsignedBin2;
import com.ibm.as400.access.AS400UnsignedBin4;
import com.ibm.as400.access.AS400UnsignedBin8;
import com.ibm.as400.access.AS400ZonedDecimal;
import com.ibm.as400.access.ArrayFieldDescription;
import com.ibm.as400.access.BinaryFieldDescription;
import com.ibm.as400.access.CharacterFieldDescription;
import com.ibm.as400.access.DBCSEitherFieldDescription;
import com.ibm.as400.access.DBCSGraphicFieldDescription;
import com.ibm.as400.access.DBCSOnlyFieldDescription;
import com.ibm.as400.access.DBCSOpenFieldDescription;
import com.ibm.as400.access.DateFieldDescription;
import com.ibm.as400.access.FieldDescription;
import com.ibm.as400.access.FloatFieldDescription;
import com.ibm.as400.access.HexFieldDescription;
import com.ibm.as400.access.PackedDecimalFieldDescription;
import com.ibm.as400.access.Record;
import com.ibm.as400.access.RecordFormat;
import com.ibm.as400.access.TimeFieldDescription;
import com.ibm.as400.access.TimestampFieldDescription;
import com.ibm.as400.access.VariableLengthFieldDescription;
import com.ibm.as400.access.ZonedDecimalFieldDescription;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.sql.Date;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.TimeZone;
import java.util.function.Function;

/**
 * Writes record images with JTOpen's record classes. Each argument is a field, "kind size
 * parameter", with "varying" after it if it is. Each line of input has a row's values between tabs,
 * "NULL" for none, and is answered with the image in hexadecimal and its null indicators.
 */
public final class RecordImages {
    private static final TimeZone UTC = TimeZone.getTimeZone("UTC");

    private final RecordFormat format = new RecordFormat();
    private final List<Function<String, Object>> parsers = new ArrayList<>();

    private void add(FieldDescription field, Function<String, Object> parser) {
        format.addFieldDescription(field);
        parsers.add(parser);
    }

    private void addBinary(String name, int size, boolean signed) {
        switch (signed ? -size : size) {
            case -1 -> add(new BinaryFieldDescription(new AS400Bin1(), name), Byte::valueOf);
            case -2 -> add(new BinaryFieldDescription(new AS400Bin2(), name), Short::valueOf);
            case -4 -> add(new BinaryFieldDescription(new AS400Bin4(), name), Integer::valueOf);
            case -8 -> add(new BinaryFieldDescription(new AS400Bin8(), name), Long::valueOf);
            case 1 ->
                add(new BinaryFieldDescription(new AS400UnsignedBin1(), name), Short::valueOf);
            case 2 ->
                add(new BinaryFieldDescription(new AS400UnsignedBin2(), name), Integer::valueOf);
            case 4 -> add(new BinaryFieldDescription(new AS400UnsignedBin4(), name), Long::valueOf);
            default ->
                add(new BinaryFieldDescription(new AS400UnsignedBin8(), name), BigInteger::new);
        }
    }

    private void addField(String name, String kind, int size, String parameter) {
        int number = parameter.matches("[0-9]+") ? Integer.parseInt(parameter) : 0;
        switch (kind) {
            case "signed", "unsigned" -> addBinary(name, size, kind.equals("signed"));
            case "packed" -> add(new PackedDecimalFieldDescription(
                new AS400PackedDecimal(size, number), name), BigDecimal::new);
            case "zoned" -> add(new ZonedDecimalFieldDescription(
                new AS400ZonedDecimal(size, number), name), BigDecimal::new);
            case "decfloat" -> add(new ArrayFieldDescription( // it has no description of its own
                new AS400Array(new AS400DecFloat(size), 1), name),
                text -> new Object[] {new BigDecimal(text)});
            case "real" -> add(new FloatFieldDescription(new AS400Float4(), name), Float::valueOf);
            case "double" ->
                add(new FloatFieldDescription(new AS400Float8(), name), Double::valueOf);
            case "char" ->
                add(new CharacterFieldDescription(new AS400Text(size, number), name), text -> text);
            case "open" ->
                add(new DBCSOpenFieldDescription(new AS400Text(size, number), name), text -> text);
            case "either" -> add(
                new DBCSEitherFieldDescription(new AS400Text(size, number), name), text -> text);
            case "only" ->
                add(new DBCSOnlyFieldDescription(new AS400Text(size, number), name), text -> text);
            case "graphic" -> add(
                new DBCSGraphicFieldDescription(new AS400Text(size, number), name), text -> text);
            case "hex" -> add(
                new HexFieldDescription(new AS400ByteArray(size), name), HexFormat.of()::parseHex);
            case "date" -> add(new DateFieldDescription(
                new AS400Date(UTC, AS400Date.toFormat(parameter)), name), Date::valueOf);
            case "time" -> add(new TimeFieldDescription(
                new AS400Time(UTC, AS400Time.toFormat(parameter)), name), Time::valueOf);
            case "timestamp" -> add(
                new TimestampFieldDescription(new AS400Timestamp(UTC), name), Timestamp::valueOf);
            case "array" -> add(
                new ArrayFieldDescription(new AS400Array(new AS400Bin2(), size), name),
                text -> Arrays.stream(text.split(",")).map(Short::valueOf).toArray());
            default -> throw new IllegalArgumentException("unknown kind: " + kind);
        }
    }

    private String image(String[] values) throws IOException {
        Record row = format.getNewRecord();
        StringBuilder indicators = new StringBuilder();
        for (int i = 0; i < values.length; i++) {
            row.setField(i, values[i].equals("NULL") ? null : parsers.get(i).apply(values[i]));
            indicators.append(row.isNullField(i) ? '1' : '0');
        }
        return HexFormat.of().formatHex(row.getContents()) + " " + indicators;
    }

    public static void main(String[] arguments) throws IOException {
        TimeZone.setDefault(UTC);
        RecordImages writer = new RecordImages();
        for (int i = 0; i < arguments.length; i++) {
            String[] words = arguments[i].split(" ");
            writer.addField("F" + i, words[0], Integer.parseInt(words[1]), words[2]);
            FieldDescription field = writer.format.getFieldDescription(i);
            field.setALWNULL(true);
            if (words.length > 3) {
                ((VariableLengthFieldDescription) field).setVariableLength(true);
            }
        }
        String input = new String(System.in.readAllBytes(), StandardCharsets.UTF_8);
        for (String line : input.split("\n")) {
            System.out.println(writer.image(line.split("\t", -1)));
        }
    }
}
