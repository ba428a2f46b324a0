module okami-example

go 1.19
