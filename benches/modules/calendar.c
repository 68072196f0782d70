#include "kernel.h"

KERNEL(calendar) {
  int year = n, month = 1 + seed % 12, day = 1 + seed % 31, days = 31;
  switch (month) {
  case 2:
    days = 28 + (year % 4 == 0 && (year % 100 || year % 400 == 0));
    break;
  case 4:
  case 6:
  case 9:
  case 11:
    days = 30;
  }
  if (day > days)
    return -1;
  year -= month <= 2;
  int era = year / 400, rest = year - era * 400;
  return era * 146097 + rest * 365 + rest / 4 - rest / 100 +
         (153 * (month + (month > 2 ? -3 : 9)) + 2) / 5 + day;
}
