module okami

go 1.19
