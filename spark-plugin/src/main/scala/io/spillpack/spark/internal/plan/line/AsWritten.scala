package io.spillpack.spark.internal.plan.line

import org.apache.spark.sql.catalyst.expressions.{Expression, If, Literal}

/**
 * Makes a projection or a predicate evaluate an expression as Spark's comparators and generated joins
 * do. By themselves they evaluate a repeated part up front, even one that an AND or OR guards, and
 * so raise errors that stock does not. They leave alone what is in a branch.
 */
object AsWritten {
  def apply(expression: Expression): Expression =
    If(Literal.TrueLiteral, expression, Literal.create(null, expression.dataType))
}
