package io.spillpack.spark.internal.plan.line

import java.util.function.UnaryOperator

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.types._
import org.apache.spark.sql.types._

import io.spillpack.spark.internal.sort.{KeyColumn, SortKeys}
import io.spillpack.spark.internal.sort.KeyColumn.Type

/** Binds the keys of a sort to its rows. */
object SortKeysOf {
  def apply(order: Seq[SortOrder], input: Seq[Attribute]): SortKeys = {
    val columns = new java.util.ArrayList[KeyColumn]
    for (key <- order.takeWhile(key => layoutOf(key.dataType).nonEmpty)) {
      val (ordinal, projection) = BindReferences.bindReference(key.child, input) match {
        case column: BoundReference => (column.ordinal, null)
        // Spark too projects the first key, and leaves the others to its comparator.
        case computed => (0, computing(if (columns.isEmpty) computed else AsWritten(computed)))
      }
      columns.add(
        new KeyColumn(layoutOf(key.dataType).get, ordinal, projection, key.isAscending, key.nullOrdering == NullsFirst))
    }
    new SortKeys(columns, columns.size == order.size, () => RowOrdering.create(order, input))
  }

  /** Whether we know the type. Those that have no words are left to Spark's comparator. */
  def knows(dataType: DataType): Boolean = dataType match {
    case struct: StructType => struct.fields.forall(field => knows(field.dataType))
    case array: ArrayType => knows(array.elementType)
    case custom: UserDefinedType[_] => knows(custom.sqlType)
    case _: StringType | NullType => true
    case _ => layoutOf(dataType).nonEmpty
  }

  private def layoutOf(dataType: DataType): Option[Type] = dataType match {
    // A string with another collation does not equal StringType.
    case StringType | BinaryType => Some(Type.BYTES)
    case decimal: DecimalType => Some(if (decimal.precision > Decimal.MAX_LONG_DIGITS) Type.WIDE_DECIMAL else Type.LONG)
    case _: UserDefinedType[_] => None
    case _ =>
      Some(PhysicalDataType(dataType)).collect {
        case PhysicalBooleanType | PhysicalByteType => Type.BYTE
        case PhysicalShortType => Type.SHORT
        case PhysicalIntegerType => Type.INT
        case PhysicalLongType => Type.LONG
        case PhysicalFloatType => Type.FLOAT
        case PhysicalDoubleType => Type.DOUBLE
      }
  }

  /** A later key may never be needed, and then no code is generated for it. */
  private def computing(key: Expression): UnaryOperator[UnsafeRow] = {
    lazy val project = UnsafeProjection.create(Seq(key))
    project(_)
  }
}
