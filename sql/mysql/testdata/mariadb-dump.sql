/*M!999999\- enable the sandbox mode */ 
-- MariaDB dump 10.19  Distrib 10.11.19-MariaDB, for debian-linux-gnu (x86_64)
--
-- Host: localhost    Database: shop
-- ------------------------------------------------------
-- Server version	10.11.19-MariaDB-0+deb12u1

/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!40101 SET @OLD_CHARACTER_SET_RESULTS=@@CHARACTER_SET_RESULTS */;
/*!40101 SET @OLD_COLLATION_CONNECTION=@@COLLATION_CONNECTION */;
/*!40101 SET NAMES utf8mb4 */;
/*!40103 SET @OLD_TIME_ZONE=@@TIME_ZONE */;
/*!40103 SET TIME_ZONE='+00:00' */;
/*!40014 SET @OLD_UNIQUE_CHECKS=@@UNIQUE_CHECKS, UNIQUE_CHECKS=0 */;
/*!40014 SET @OLD_FOREIGN_KEY_CHECKS=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
/*!40111 SET @OLD_SQL_NOTES=@@SQL_NOTES, SQL_NOTES=0 */;

--
-- Current Database: `shop`
--

CREATE DATABASE /*!32312 IF NOT EXISTS*/ `shop` /*!40100 DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci */;

USE `shop`;

--
-- Temporary table structure for view `best`
--

DROP TABLE IF EXISTS `best`;
/*!50001 DROP VIEW IF EXISTS `best`*/;
SET @saved_cs_client     = @@character_set_client;
SET character_set_client = utf8mb4;
/*!50001 CREATE VIEW `best` AS SELECT
 NULL AS `name`,
 NULL AS `tier`,
 NULL AS `spent / 3` */;
SET character_set_client = @saved_cs_client;

--
-- Table structure for table `customers`
--

DROP TABLE IF EXISTS `customers`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `customers` (
  `CustomerID` int(10) unsigned NOT NULL AUTO_INCREMENT,
  `name` varchar(40) NOT NULL COMMENT 'As it''s printed',
  `email` varchar(60) DEFAULT NULL,
  `city` varchar(30) DEFAULT NULL,
  `region` char(3) DEFAULT NULL,
  `tier` enum('gold','silver','bronze') NOT NULL DEFAULT 'bronze',
  `tags` set('news','beta','vip') DEFAULT NULL,
  `active` tinyint(1) NOT NULL DEFAULT 1,
  `born` date DEFAULT NULL,
  PRIMARY KEY (`CustomerID`),
  UNIQUE KEY `email` (`email`),
  KEY `city` (`city`),
  KEY `in_region` (`region`),
  CONSTRAINT `in_region` FOREIGN KEY (`region`) REFERENCES `regions` (`code`)
) ENGINE=InnoDB AUTO_INCREMENT=7 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci COMMENT='People who buy';
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `customers`
--

LOCK TABLES `customers` WRITE;
/*!40000 ALTER TABLE `customers` DISABLE KEYS */;
INSERT INTO `customers` VALUES
(1,'Ann O\'Neil','ann@example.org','Zürich','EUR','gold','news,vip',1,'1980-02-29'),
(2,'bob','Bob@Example.com','zurich','eur','silver','',0,'1999-12-31'),
(3,'Émile',NULL,'Paris','EUR','bronze','beta',1,NULL),
(4,'Dana','dana@example.com',NULL,'AME','gold',NULL,1,'2001-01-01'),
(5,'carl',NULL,'austin','AME','silver','vip',1,'1975-07-15');
/*!40000 ALTER TABLE `customers` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `kinds`
--

DROP TABLE IF EXISTS `kinds`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `kinds` (
  `id` int(11) NOT NULL,
  `tiny` tinyint(4) DEFAULT NULL,
  `utiny` tinyint(3) unsigned DEFAULT NULL,
  `medium` mediumint(9) DEFAULT NULL,
  `big` bigint(20) DEFAULT NULL,
  `ubig` bigint(20) unsigned DEFAULT NULL,
  `padded` int(5) unsigned zerofill DEFAULT NULL,
  `exact` decimal(65,30) DEFAULT NULL,
  `single` float DEFAULT NULL,
  `wide` double DEFAULT NULL,
  `flag` bit(1) DEFAULT b'1',
  `mask` bit(64) DEFAULT NULL,
  `y` year(4) DEFAULT NULL,
  `d` date DEFAULT NULL,
  `dt` datetime(6) DEFAULT NULL,
  `ts` timestamp(3) NULL DEFAULT NULL,
  `t` time DEFAULT NULL,
  `fixed` binary(4) DEFAULT NULL,
  `bytes` varbinary(20) DEFAULT NULL,
  `blob` blob DEFAULT NULL,
  `body` text DEFAULT NULL,
  `doc` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL CHECK (json_valid(`doc`)),
  `odd ``name"` varchar(5) DEFAULT NULL,
  `created` datetime DEFAULT current_timestamp(),
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `kinds`
--

LOCK TABLES `kinds` WRITE;
/*!40000 ALTER TABLE `kinds` DISABLE KEYS */;
INSERT INTO `kinds` VALUES
(1,-128,255,-8388608,-9223372036854775808,18446744073709551615,00042,-12345678901234567890.000000000000000000000000000001,1.25,1.7976931348623157e308,'\0','��������',2155,'1000-01-01','9999-12-31 23:59:59.999999','2024-05-31 23:30:00.120','-838:59:59','a\0\0\0','\0�\'\\\n\r\Z\"','�(','tab	, line\n, \\, \', \", \\%, ; -- /* 😀 */','{\"b\": [1, 2.5, {\"c\": null}], \"a\": \"It\'s \\\"x\\\"\"}','é','2020-01-01 00:00:00'),
(2,127,0,8388607,9223372036854775807,0,123456,0.500000000000000000000000000000,-3.4e38,5e-324,'','\0\0\0\0\0\0\'\\',1901,'2024-02-29','2024-01-01 00:00:00.000001','1970-01-01 00:00:01.000','100:00:00','abcd','','','','[]','\\N','2020-01-01 00:00:00'),
(3,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
/*!40000 ALTER TABLE `kinds` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `orders`
--

DROP TABLE IF EXISTS `orders`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `orders` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `customer` int(10) unsigned NOT NULL,
  `placed` datetime NOT NULL,
  `total` decimal(10,2) DEFAULT NULL CHECK (`total` >= 0),
  `items` smallint(6) NOT NULL DEFAULT 1,
  `weight` double DEFAULT NULL,
  `status` varchar(10) DEFAULT 'new',
  `changed` timestamp NULL DEFAULT NULL ON UPDATE current_timestamp(),
  `doubled` int(11) GENERATED ALWAYS AS (`items` * 2) VIRTUAL,
  PRIMARY KEY (`id`),
  KEY `city` (`placed`),
  KEY `customer` (`customer`),
  CONSTRAINT `orders_ibfk_1` FOREIGN KEY (`customer`) REFERENCES `customers` (`CustomerID`) ON DELETE CASCADE
) ENGINE=InnoDB AUTO_INCREMENT=106 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `orders`
--

LOCK TABLES `orders` WRITE;
/*!40000 ALTER TABLE `orders` DISABLE KEYS */;
INSERT INTO `orders` VALUES
(100,1,'2024-01-31 09:05:00',100.00,3,1.5,'paid',NULL,6),
(101,1,'2024-02-29 23:59:59',19.99,1,0.25,'PAID',NULL,2),
(102,2,'2024-02-01 00:00:00',0.00,0,NULL,'new',NULL,0),
(103,3,'2023-12-31 12:00:00',250.50,7,12.125,'Paid',NULL,14),
(104,3,'2024-03-10 18:30:45',NULL,2,2.5,NULL,NULL,4),
(105,4,'2024-12-30 07:00:01',33.33,3,0.001,'refunded',NULL,6);
/*!40000 ALTER TABLE `orders` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `regions`
--

DROP TABLE IF EXISTS `regions`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `regions` (
  `code` char(3) NOT NULL,
  `name` varchar(30) NOT NULL,
  PRIMARY KEY (`code`),
  UNIQUE KEY `name` (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `regions`
--

LOCK TABLES `regions` WRITE;
/*!40000 ALTER TABLE `regions` DISABLE KEYS */;
INSERT INTO `regions` VALUES
('AME','Americas'),
('EUR','Europe'),
('OCE','Oceania');
/*!40000 ALTER TABLE `regions` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Temporary table structure for view `totals`
--

DROP TABLE IF EXISTS `totals`;
/*!50001 DROP VIEW IF EXISTS `totals`*/;
SET @saved_cs_client     = @@character_set_client;
SET character_set_client = utf8mb4;
/*!50001 CREATE VIEW `totals` AS SELECT
 NULL AS `name`,
 NULL AS `tier`,
 NULL AS `orders`,
 NULL AS `spent`,
 NULL AS `mean` */;
SET character_set_client = @saved_cs_client;

--
-- Table structure for table `words`
--

DROP TABLE IF EXISTS `words`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `words` (
  `id` int(11) NOT NULL,
  `usual` varchar(20) DEFAULT NULL,
  `general` varchar(20) DEFAULT NULL,
  `unicode` varchar(20) CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci DEFAULT NULL,
  `swedish` varchar(20) CHARACTER SET latin1 COLLATE latin1_swedish_ci DEFAULT NULL,
  `exact` varchar(20) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci
 PARTITION BY HASH (`id`)
PARTITIONS 2;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `words`
--

LOCK TABLES `words` WRITE;
/*!40000 ALTER TABLE `words` DISABLE KEYS */;
INSERT INTO `words` VALUES
(2,'A','A','A','A','A'),
(4,'ä','ä','ä','ä','ä'),
(6,'ß','ß','ß','ß','ß'),
(8,'s','s','s','s','s'),
(10,'','','','',''),
(12,'a	','a	','a	','a	','a	'),
(14,'a \n','a \n','a \n','a \n','a \n'),
(16,'10%','10%','10%','10%','10%'),
(18,'ae','ae','ae','ae','ae'),
(20,' ',' ',' ',' ',' '),
(1,'a','a','a','a','a'),
(3,'a ','a ','a ','a ','a '),
(5,'Å','Å','Å','Å','Å'),
(7,'ss','ss','ss','ss','ss'),
(9,'z','z','z','z','z'),
(11,NULL,NULL,NULL,NULL,NULL),
(13,'a b','a b','a b','a b','a b'),
(15,'_x','_x','_x','_x','_x'),
(17,'Æ','Æ','Æ','Æ','Æ'),
(19,'9','9','9','9','9');
/*!40000 ALTER TABLE `words` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Current Database: `shop`
--

USE `shop`;

--
-- Final view structure for view `best`
--

/*!50001 DROP VIEW IF EXISTS `best`*/;
/*!50001 SET @saved_cs_client          = @@character_set_client */;
/*!50001 SET @saved_cs_results         = @@character_set_results */;
/*!50001 SET @saved_col_connection     = @@collation_connection */;
/*!50001 SET character_set_client      = utf8mb4 */;
/*!50001 SET character_set_results     = utf8mb4 */;
/*!50001 SET collation_connection      = utf8mb4_general_ci */;
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50013 DEFINER=`root`@`localhost` SQL SECURITY DEFINER */
/*!50001 VIEW `best` AS select concat(`totals`.`name`,'!') AS `name`,`totals`.`tier` AS `tier`,`totals`.`spent` / 3 AS `spent / 3` from `totals` where `totals`.`spent` > 100 and `totals`.`name`  not like 'x%' */;
/*!50001 SET character_set_client      = @saved_cs_client */;
/*!50001 SET character_set_results     = @saved_cs_results */;
/*!50001 SET collation_connection      = @saved_col_connection */;

--
-- Final view structure for view `totals`
--

/*!50001 DROP VIEW IF EXISTS `totals`*/;
/*!50001 SET @saved_cs_client          = @@character_set_client */;
/*!50001 SET @saved_cs_results         = @@character_set_results */;
/*!50001 SET @saved_col_connection     = @@collation_connection */;
/*!50001 SET character_set_client      = utf8mb4 */;
/*!50001 SET character_set_results     = utf8mb4 */;
/*!50001 SET collation_connection      = utf8mb4_general_ci */;
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50013 DEFINER=`root`@`localhost` SQL SECURITY DEFINER */
/*!50001 VIEW `totals` AS select `c`.`name` AS `name`,`c`.`tier` AS `tier`,count(0) AS `orders`,sum(`o`.`total`) AS `spent`,avg(`o`.`items`) AS `mean` from (`customers` `c` join `orders` `o` on(`o`.`customer` = `c`.`CustomerID`)) group by `c`.`CustomerID`,`c`.`name`,`c`.`tier` */;
/*!50001 SET character_set_client      = @saved_cs_client */;
/*!50001 SET character_set_results     = @saved_cs_results */;
/*!50001 SET collation_connection      = @saved_col_connection */;
/*!40103 SET TIME_ZONE=@OLD_TIME_ZONE */;

/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;
/*!40014 SET FOREIGN_KEY_CHECKS=@OLD_FOREIGN_KEY_CHECKS */;
/*!40014 SET UNIQUE_CHECKS=@OLD_UNIQUE_CHECKS */;
/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
/*!40101 SET CHARACTER_SET_RESULTS=@OLD_CHARACTER_SET_RESULTS */;
/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;
/*!40111 SET SQL_NOTES=@OLD_SQL_NOTES */;

-- Dump completed
