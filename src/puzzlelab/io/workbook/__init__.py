"""Spreadsheet files, with no knowledge of puzzles.

package    the zip archive of an .xlsx or .ods file, and the limits on unpacking it
sheets     values, from .xlsx, .xlsm, .xls and .ods
formats    borders and shading, from the same
editing    a copy of an .xlsx or .xlsm file in which only some cells differ
splicing   XML edited as text, for `editing`
"""
